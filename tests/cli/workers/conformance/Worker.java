import hotpath.HotPath;
import java.util.HashMap;
import java.util.Map;

/** The operations of test_conformance.py. Every worker in this folder has the same. */
final class Worker {
    private Worker() { }

    private static void repeat(HotPath c, HotPath.Operation body) throws Exception {
        while (c.running()) {
            body.run(c);
        }
    }

    private static HotPath idle(HotPath c) {
        while (c.running()) {
            c.keep(c);
        }
        return c;
    }

    private static void untimed(HotPath c) throws InterruptedException {
        c.pause();
        c.resume();
        while (c.running()) {
            c.pause();
            c.pause();
            c.resume();
            c.keep(new byte[10000]);
            Thread.sleep(20);
            c.resume();
        }
    }

    private static void count(HotPath c) {
        long count = 0;
        System.out.println("done 1");
        System.err.println("fail not really");
        while (c.running()) {
            count = c.hide(count) + 1;
            c.keep(count);
        }
        c.check(true, "a check that holds");
        c.result("n=");
        c.result(count);
        System.out.print("after the loop");
    }

    private static void explode(HotPath c) {
        throw new ArithmeticException(c.string("message"));
    }

    public static void main(String[] args) {
        Map<String, HotPath.Operation> all = new HashMap<>();
        all.put("read-integer", c -> {
            long value = c.integer("value");
            idle(c).result(value);
        });
        all.put("read-number", c -> {
            double value = c.number("value");
            idle(c).result(Double.doubleToRawLongBits(value));
        });
        all.put("read-string", c -> {
            String value = c.string(c.string("name"));
            idle(c).result(value);
        });
        all.put("read-input", c -> {
            byte[] input = c.input();
            idle(c).result(input);
        });
        all.put("count", Worker::count);
        all.put("sleep", c -> repeat(c, same -> Thread.sleep(20)));
        all.put("untimed", Worker::untimed);
        all.put("allocate", c -> repeat(c, same -> c.keep(new byte[10000])));
        all.put("start-child", c -> {
            new ProcessBuilder("ls", "-l", "/proc/self/fd/").inheritIO().start().waitFor();
            idle(c);
        });
        all.put("wrong", c -> idle(c).check(false, c.string("message")));
        all.put("no-loop", c -> { });
        all.put("leave-early", HotPath::running);
        all.put("loop-twice", c -> idle(idle(c)));
        all.put("result-inside", c -> repeat(c, same -> c.result("x")));
        all.put("throw", c -> repeat(c, Worker::explode));
        HotPath.run(all);
    }
}
