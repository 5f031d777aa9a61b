#include "spin.h"

namespace geometry
{
template <typename Number> struct Grid {
	NOT_INLINED static void sweep()
	{
		SPIN(20000);
	}
};
} // namespace geometry

extern "C" void rust_entry();

HP_OPERATION(names, c)
{
	HP_MEASURE(c) {
		geometry::Grid<double>::sweep();
		rust_entry();
	}
}

HP_MAIN()
