// SPDX-License-Identifier: MIT
package hotpath;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.math.BigInteger;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * All that a JVM worker of profile-hot-path needs. docs/workers.md describes it.
 *
 * <pre>{@code
 * static void countCommas(HotPath c) {
 *     byte[] text = c.input();
 *     long commas = 0;
 *     while (c.running()) {              // only this is measured
 *         commas = count(c.hide(text));  // stops the compiler hoisting the work
 *         c.keep(commas);                // stops it deleting the work
 *     }
 *     c.check(commas == c.integer("records"), "lost a comma");
 *     c.result(commas);
 * }
 *
 * public static void main(String[] args) {
 *     HotPath.run(Map.of("count-commas", Worker::countCommas));
 * }
 * }</pre>
 *
 * <p>A parameter that is missing, or of another type, fails the run. Only the operation's own
 * thread may call running, pause, resume, hide and keep.
 */
public final class HotPath {
    /** Sets up, runs the loop once, and checks its answer. */
    @FunctionalInterface
    public interface Operation {
        /** Whatever this throws fails the run. */
        void run(HotPath c) throws Exception;
    }

    // Both keep a line under the protocol's 64 KiB.
    private static final int MESSAGE_END_CHARS = 4000;
    private static final int RESULT_LINE_BYTES = 16384;

    private enum Place { BEFORE, INSIDE, AFTER }

    private record Param(String type, String text) { }

    private final Pipes pipes;
    private final Map<String, Param> params = new HashMap<>();
    private String operation = "";
    private Path inputPath;
    private byte[] input;
    private boolean wantsResult;

    private final Meter meter;
    private Place place = Place.BEFORE;
    private long left;
    private int pauseDepth;

    // The compiler must read these each time, so it cannot know their values.
    private volatile int zero;
    private volatile int one = 1;
    private final Object[] cell = new Object[1];
    private int keptCount;

    private HotPath(Pipes pipes) {
        this.pipes = pipes;
        meter = new Meter(pipes);
        for (String line = pipes.receive(); !line.equals("start"); line = pipes.receive()) {
            String[] words = line.split(" ", -1);
            switch (words[0]) {
                case "operation" -> operation = unescape(words[1]);
                case "param" ->
                    params.put(unescape(words[1]), new Param(words[2], unescape(words[3])));
                // Only a URI can name a file whose name the locale cannot spell.
                case "input" -> inputPath = Path.of(URI.create(
                    (words[1].startsWith("/") ? "file://" : "file:///proc/self/cwd/") + words[1]));
                case "want-result" -> wantsResult = true;
                default -> { }
            }
        }
    }

    /** Runs the operation that the runner asks for, and exits. */
    public static void run(Map<String, Operation> operations) {
        String names = System.getenv().getOrDefault("HOT_PATH_PIPES", "");
        if (!names.contains(",")) {
            System.err.println("This is a worker: profile-hot-path runs it. Its operations are:");
            new TreeSet<>(operations.keySet()).forEach(name -> System.err.println("  " + name));
            System.exit(1);
        }
        Pipes pipes = new Pipes(names.split(","));
        pipes.send("hot-path 1");
        new HotPath(pipes).serve(operations);
        System.exit(0);
    }

    /** A parameter of at most 64 bits. A boolean is 0 or 1. */
    public long integer(String name) {
        Param param = param(name);
        if (param.type.equals("boolean")) {
            return bool(name) ? 1 : 0;
        }
        // Lua's 2^10 is the number 1024.0.
        String digits = param.text.replaceFirst("\\.0*$", "");
        require(!param.type.equals("string") && digits.matches("-?\\d+")
            && new BigInteger(digits).bitLength() < Long.SIZE, name, "an integer");
        return Long.parseLong(digits);
    }

    /** A parameter that is an integer or a number. */
    public double number(String name) {
        Param param = param(name);
        require(param.type.equals("integer") || param.type.equals("number"), name, "a number");
        return Double.parseDouble(param.text);
    }

    /** A parameter that is a boolean. */
    public boolean bool(String name) {
        require(param(name).type.equals("boolean"), name, "a boolean");
        return string(name).equals("true");
    }

    /** A parameter of any type, as text. */
    public String string(String name) {
        return param(name).text;
    }

    /** The scenario's input. Each call gives the same array. */
    public byte[] input() {
        if (inputPath == null) {
            fail("the operation asks for an input, and the scenario has none");
        }
        if (input == null) {
            try {
                input = Files.readAllBytes(inputPath);
            } catch (IOException error) {
                fail("cannot read the input: " + error);
            }
        }
        return input;
    }

    /** The measured loop is {@code while (c.running())}. Reach it once; never leave it early. */
    public boolean running() {
        return --left >= 0 || nextBatch();
    }

    /** What follows, until {@link #resume}, is not measured. */
    public void pause() {
        if (place == Place.INSIDE && pauseDepth++ == 0) {
            meter.pause();
        }
    }

    /** Ends a pause, within the same iteration. */
    public void resume() {
        if (place != Place.INSIDE) {
            return;
        }
        if (pauseDepth == 0) {
            fail("resume was called without a pause");
        }
        if (--pauseDepth == 0) {
            meter.startStretch();
        }
    }

    /** Gives the value back, as one that the compiler knows nothing of. */
    @SuppressWarnings("unchecked")
    public <T> T hide(T value) {
        cell[zero] = value;
        return (T) cell[zero];
    }

    /** The same, with no boxing. */
    public int hide(int value) {
        return value ^ zero;
    }

    /** The same, with no boxing. */
    public long hide(long value) {
        return value ^ zero;
    }

    /** The same, with no boxing. */
    public double hide(double value) {
        return value * one;
    }

    /** The compiler must assume that the object, and what it refers to, are read. */
    public void keep(Object value) {
        // An object that may escape must be made. A store each time would cost a GC barrier.
        if ((++keptCount & 63) == zero) {
            cell[0] = value;
        }
    }

    /** The compiler must work the value out. */
    public void keep(long value) {
        if ((value | one) == zero) {
            keptCount++;
        }
    }

    /** The compiler must work the value out. */
    public void keep(double value) {
        keep(Double.doubleToRawLongBits(value));
    }

    /** The compiler must work the value out. */
    public void keep(boolean value) {
        keep(value ? 1 : 0);
    }

    /** Fails the run with the message, unless the condition holds. */
    public void check(boolean holds, String message) {
        if (!holds) {
            pipes.quit("wrong", String.valueOf(message));
        }
    }

    /** Adds bytes to the answer, which must agree between the builds that are compared. */
    public void result(byte[] bytes) {
        if (place == Place.INSIDE) {
            fail("a result was given inside the loop; give it after the loop");
        }
        int size = wantsResult ? bytes.length : 0;
        int start = 0;
        do {
            int end = start + Math.min(size - start, RESULT_LINE_BYTES);
            pipes.send("result " + HexFormat.of().formatHex(bytes, start, end));
            start = end;
        } while (start < size);
    }

    /** Adds text, as UTF-8. */
    public void result(String text) {
        result(text.getBytes(UTF_8));
    }

    /** Adds eight bytes, the lowest first. */
    public void result(long value) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        result(bytes.putLong(value).array());
    }

    private static String unescape(String word) {
        return URLDecoder.decode(word, UTF_8);
    }

    private void fail(String message) {
        pipes.quit("fail", message);
    }

    private void report(Throwable error) {
        StringWriter stack = new StringWriter();
        error.printStackTrace(new PrintWriter(stack));
        fail(stack.toString().strip());
    }

    private Param param(String name) {
        if (!params.containsKey(name)) {
            fail("the scenario has no parameter \"" + name + "\"");
        }
        return params.get(name);
    }

    private void require(boolean fits, String name, String wanted) {
        if (!fits) {
            fail(String.format("the parameter \"%s\" is the %s %s, not %s",
                name, param(name).type, param(name).text, wanted));
        }
    }

    private void serve(Map<String, Operation> operations) {
        if (!operations.containsKey(operation)) {
            fail("it has no operation \"" + operation + "\", only: "
                + String.join(", ", new TreeSet<>(operations.keySet())));
        }
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> report(error));
        try {
            operations.get(operation).run(this);
        } catch (Throwable error) {
            report(error);
        }
        if (place == Place.BEFORE) {
            fail("the operation returned without reaching the loop");
        }
        if (place == Place.INSIDE) {
            fail("the operation left the loop early (break, return or a caught exception)");
        }
        System.out.flush();
        pipes.send("end");
    }

    /** Ends a batch, if one is running, and starts the first iteration of the next. */
    private boolean nextBatch() {
        if (pauseDepth > 0) {
            fail("an iteration paused, and did not call resume");
        } else if (place == Place.INSIDE) {
            pipes.send(meter.stop());
        } else if (place == Place.BEFORE) {
            place = Place.INSIDE;
            // The first reading links native methods, which no batch should pay for.
            meter.start(false);
            meter.stop();
            System.out.flush();
            pipes.send("ready");
        } else {
            fail("the loop was reached twice; an operation has one loop");
        }
        for (String order = pipes.receive(); !order.equals("stop"); order = pipes.receive()) {
            left = Long.parseLong(order, order.indexOf(' ') + 1, order.length(), 10) - 1;
            boolean onlyPauses = order.startsWith("pause ");
            meter.start(order.startsWith("trace "));
            for (; onlyPauses && left >= 0; left--) {
                pause();
                resume();
            }
            if (left >= 0) {
                return true;
            }
            pipes.send(meter.stop());
        }
        place = Place.AFTER;
        return false;
    }

    /** Adds up the timed stretches of a batch. Nothing is allocated within one. */
    private static final class Meter {
        private static final String[] KEYS = {"thread-cpu", "waited", "allocated", "collections"};
        private static final int CPU = 0;
        private static final int WAITED = 1;
        private static final int ALLOCATED = 2;
        private static final int COLLECTIONS = 3;

        private final Pipes pipes;
        private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        private final List<GarbageCollectorMXBean> collectors = new ArrayList<>();
        private final List<MemoryPoolMXBean> codeHeaps = new ArrayList<>();
        private final long[] codeBytes;
        private final long[] starts = new long[KEYS.length];
        private final long[] totals = new long[KEYS.length];
        private long batchStartNs;
        private long startNs;
        private long elapsedNs;
        private long pauses;
        private boolean isTracing;
        private final RandomAccessFile schedstat = openSchedstat();
        private final byte[] schedstatText = new byte[96];

        Meter(Pipes pipes) {
            this.pipes = pipes;
            for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
                // These count the pauses within a collection that another bean counts.
                if (!bean.getName().endsWith("Pauses") && !bean.getName().contains("Concurrent")) {
                    collectors.add(bean);
                }
            }
            for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
                if (pool.getName().equals("CodeCache") || pool.getName().contains("profiled")) {
                    codeHeaps.add(pool);
                }
            }
            codeBytes = new long[codeHeaps.size()];
        }

        void start(boolean traces) {
            isTracing = traces;
            Arrays.fill(totals, 0);
            elapsedNs = 0;
            pauses = 0;
            startStretch();
            batchStartNs = startNs;
        }

        void startStretch() {
            starts[COLLECTIONS] = collections();
            starts[ALLOCATED] = threads.getTotalThreadAllocatedBytes();
            starts[CPU] = threads.getCurrentThreadCpuTime();
            starts[WAITED] = waitedNs();
            startNs = System.nanoTime();
        }

        void pause() {
            pauses++;
            endStretch();
        }

        /** The line that reports the batch. */
        String stop() {
            long wholeNs = endStretch() - batchStartNs;
            StringBuilder line = new StringBuilder(160).append("done ").append(elapsedNs);
            for (int i = 0; i < KEYS.length; i++) {
                if (totals[i] >= 0) {
                    line.append(' ').append(KEYS[i]).append('=').append(totals[i]);
                }
            }
            line.append(" pauses=").append(pauses).append(" untimed=").append(wholeNs - elapsedNs);
            return line.append(" compiled=").append(hasCodeGrown() ? 1 : 0).toString();
        }

        private long endStretch() {
            long endNs = System.nanoTime();
            add(WAITED, waitedNs());
            long cpuNs = threads.getCurrentThreadCpuTime();
            // The CPU clock also holds the time of reading it, which many pauses would add up.
            add(CPU, pauses > 0 ? Math.min(cpuNs, starts[CPU] + endNs - startNs) : cpuNs);
            add(ALLOCATED, threads.getTotalThreadAllocatedBytes());
            add(COLLECTIONS, collections());
            elapsedNs += endNs - startNs;
            if (isTracing) {
                pipes.send(new StringBuilder("timed ").append(startNs).append(' ').append(endNs)
                    .toString());
            }
            return endNs;
        }

        // A count that the JVM does not keep reads as -1.
        private void add(int key, long end) {
            boolean isKnown = totals[key] >= 0 && starts[key] >= 0 && end >= starts[key];
            totals[key] = isKnown ? totals[key] + end - starts[key] : -1;
        }

        private static RandomAccessFile openSchedstat() {
            try {
                return new RandomAccessFile("/proc/thread-self/schedstat", "r");
            } catch (IOException absent) {
                return null;
            }
        }

        /** This thread's time in the run queue, which is the file's second number; or -1. */
        private long waitedNs() {
            if (schedstat == null) {
                return -1;
            }
            try {
                schedstat.seek(0);
                int size = schedstat.read(schedstatText);
                long value = 0;
                for (int i = 0, field = 0; i < size && field < 2; i++) {
                    if (schedstatText[i] == ' ') {
                        field++;
                    } else if (field == 1) {
                        value = value * 10 + schedstatText[i] - '0';
                    }
                }
                return value;
            } catch (IOException unreadable) {
                return -1;
            }
        }

        private long collections() {
            long total = 0;
            // An iterator would be an allocation.
            for (int i = 0; i < collectors.size(); i++) {
                total += collectors.get(i).getCollectionCount();
            }
            return total;
        }

        private boolean hasCodeGrown() {
            boolean hasGrown = false;
            for (int i = 0; i < codeBytes.length; i++) {
                long used = codeHeaps.get(i).getUsage().getUsed();
                hasGrown |= used > codeBytes[i];
                codeBytes[i] = used;
            }
            return hasGrown;
        }
    }

    /** The JVM itself keeps children from inheriting the pipes. */
    private static final class Pipes {
        private final InputStream incoming;
        private final OutputStream outgoing;
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();

        // Java cannot adopt a descriptor by its number, but it can open the same pipe again.
        Pipes(String[] numbers) {
            try {
                incoming = new BufferedInputStream(
                    new FileInputStream("/proc/self/fd/".concat(numbers[0])));
                outgoing = new FileOutputStream("/proc/self/fd/".concat(numbers[1]));
            } catch (IOException error) {
                throw new IllegalStateException("cannot open HOT_PATH_PIPES", error);
            }
        }

        String receive() {
            line.reset();
            try {
                for (int next = incoming.read(); next != '\n'; next = incoming.read()) {
                    if (next < 0) {
                        Runtime.getRuntime().halt(1);
                    }
                    line.write(next);
                }
            } catch (IOException error) {
                Runtime.getRuntime().halt(1);
            }
            return line.toString(ISO_8859_1);
        }

        synchronized void send(String text) {
            try {
                outgoing.write(text.concat("\n").getBytes(UTF_8));
            } catch (IOException error) {
                Runtime.getRuntime().halt(1);
            }
        }

        void quit(String word, String message) {
            String shown = message.length() <= 2 * MESSAGE_END_CHARS ? message
                : message.substring(0, MESSAGE_END_CHARS) + "\n...\n"
                    + message.substring(message.length() - MESSAGE_END_CHARS);
            System.out.flush();
            send(word + " " + shown.replace("%", "%25").replace("\n", "%0A").replace("\0", "%00"));
            Runtime.getRuntime().halt(1);
        }
    }
}
