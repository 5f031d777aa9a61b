package causes;

import hotpath.HotPath;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Loops whose cost has known causes: a line, two sites that allocate, and a wait. */
final class Causes {
    private static Object kept;

    private Causes() { }

    static int scramble(int start) {
        int x = start;
        for (int i = 0; i < 600; i++) { x = x * x + 5; }
        return x;
    }

    static int mix(int start) {
        int x = start;
        for (int i = 0; i < 1000; i++) { x = x * x + 1; }
        for (int i = 0; i < 301; i++) { x = x * x + 3; }
        return scramble(x);
    }

    static void lines(HotPath c) {
        while (c.running()) {
            c.keep(mix(c.hide(7)));
        }
    }

    // With their headers, these are 1,200 and 400 bytes.
    static void makeLarge() {
        kept = new byte[1184];
    }

    static void makeSmall() {
        kept = new long[48];
    }

    static void allocate(HotPath c) {
        while (c.running()) {
            makeLarge();
            c.keep(kept);
            makeSmall();
            c.keep(kept);
        }
    }

    static void doze() {
        LockSupport.parkNanos(2_000_000);
    }

    static void waits(HotPath c) {
        while (c.running()) {
            doze();
        }
    }

    public static void main(String[] args) {
        HotPath.run(Map.of("lines", Causes::lines, "allocate", Causes::allocate,
                           "waits", Causes::waits));
    }
}
