import hotpath.HotPath;
import java.util.Map;

/** A loop that is split 60/30/10 between three methods, and one that throws. */
final class Split {
    private Split() { }

    private static long sixty(long start, long steps) {
        long state = start;
        for (int step = 0; step < 6 * steps; step++) {
            state = state * state + 12345;
        }
        return state;
    }

    private static long thirty(long start, long steps) {
        long state = start;
        for (int step = 0; step < 3 * steps; step++) {
            state = state * state + 12345;
        }
        return state;
    }

    private static long ten(long start, long steps) {
        long state = start;
        for (int step = 0; step < steps; step++) {
            state = state * state + 12345;
        }
        return state;
    }

    private static void split(HotPath c) {
        long steps = c.integer("steps");
        while (c.running()) {
            c.keep(ten(thirty(sixty(c.hide(1), steps), steps), steps));
        }
        c.result(steps);
    }

    private static void explode() {
        throw new ArithmeticException("100% broken");
    }

    public static void main(String[] args) {
        HotPath.run(Map.of("split", Split::split, "throw", c -> {
            while (c.running()) {
                explode();
            }
        }));
    }
}
