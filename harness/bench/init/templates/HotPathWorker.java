import hotpath.HotPath;
import java.util.Map;

/**
 * The code to measure. To make it yours, call your method in place of countWords.
 * scenarios/jvm.lua builds this file, and gives it its parameters and input.
 */
final class HotPathWorker {
    private HotPathWorker() { }

    static long countWords(byte[] text) {
        long words = 0;
        for (int i = 0; i < text.length; i++) {
            if (text[i] != ' ' && (i == 0 || text[i - 1] == ' ')) {
                words++;
            }
        }
        return words;
    }

    static void measureCountWords(HotPath c) {
        long records = c.integer("records"); // also c.number, c.string and c.bool
        byte[] text = c.input();
        long words = 0;

        while (c.running()) { // only this loop is measured
            words = countWords(c.hide(text)); // hide stops the JIT hoisting the work out of it
            c.keep(words); // stops it deleting the work
        }

        c.check(words == records, "lost a word"); // a wrong answer fails the run
        c.result(words); // compare fails if a change alters this
    }

    public static void main(String[] args) {
        // The operations, by name; add as many as you like.
        HotPath.run(Map.of("jvm-count-words", HotPathWorker::measureCountWords));
    }
}
