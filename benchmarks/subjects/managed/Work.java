import hotpath.HotPath;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JDK's regular expressions and maps, and then as many steps of checksum as asked for. */
final class Work {
    private static final Pattern WORD = Pattern.compile("[a-z]+");
    private static final String TEXT = "Pack my box with five dozen liquor jugs. ".repeat(30);

    private Work() { }

    static Map<String, Integer> countWords() {
        Map<String, Integer> counts = new TreeMap<>();
        for (Matcher word = WORD.matcher(TEXT); word.find();) {
            counts.merge(word.group(), 1, Integer::sum);
        }
        return counts;
    }

    static long checksum(int steps) {
        long state = steps;
        for (int step = 0; step < steps; step++) {
            state = state * state + 5;
        }
        return state;
    }

    public static void main(String[] args) {
        int steps = Integer.parseInt(args[0]);
        HotPath.run(Map.of("work", c -> {
            while (c.running()) {
                c.keep(countWords());
                c.keep(checksum(c.hide(steps)));
            }
        }, "checksum", c -> {
            while (c.running()) {
                c.keep(checksum(c.hide(steps)));
            }
        }));
    }
}
