// A family is one benchmark at three sizes.
#pragma once

#include <functional>
#include <string>
#include <vector>

using Body = std::function<void()>;

struct Family {
	std::string name;
	std::vector<int> sizes;
	std::function<Body(int size)> set_up;
};

std::vector<Family> standard_families();
// What an edit makes of a case's body. Without one, it stays as it is.
Body edited(const Family &family, int size, Body body);
