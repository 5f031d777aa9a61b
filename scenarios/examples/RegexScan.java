package examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import hotpath.HotPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the people's names out of the input with a regular expression: the JDK reads no JSON. */
public final class RegexScan {
    private static final Pattern NAME = Pattern.compile("\"Name\":\"([^\"]*)\"");

    private RegexScan() { }

    private static List<String> findNames(String text) {
        List<String> names = new ArrayList<>();
        for (Matcher matcher = NAME.matcher(text); matcher.find();) {
            names.add(matcher.group(1));
        }
        return names;
    }

    private static void scan(HotPath c) {
        String text = new String(c.input(), UTF_8);
        List<String> names = List.of();
        while (c.running()) {
            names = findNames(c.hide(text));
            c.keep(names);
        }
        c.check(names.size() == c.integer("records"), "lost records");
        c.result(String.join("\n", names));
    }

    public static void main(String[] args) {
        HotPath.run(Map.of("jvm-regex-scan", RegexScan::scan));
    }
}
