import hotpath.HotPath;
import java.util.Map;

/** Two callers, which take 75% and 25% of the time, reach one loop through the same recursion. */
final class Deep {
    private static long steps;

    private Deep() { }

    private static long descend(int depth) {
        if (depth > 0) {
            return descend(depth - 1) ^ depth;
        }
        long state = steps;
        for (int step = 0; step < steps; step++) {
            state = state * state + 12345;
        }
        return state;
    }

    private static long often(int depth) {
        return descend(depth) + 1;
    }

    private static long seldom(int depth) {
        return descend(depth) + 2;
    }

    public static void main(String[] args) {
        HotPath.run(Map.of("deep", c -> {
            int depth = (int) c.integer("depth");
            steps = c.integer("steps");
            while (c.running()) {
                c.keep(often(depth) + often(depth) + often(depth) + seldom(depth));
            }
        }));
    }
}
