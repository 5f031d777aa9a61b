// Works until its input ends, and answers each line, which shows that it is unharmed.
public class Service {
    static volatile long kept;

    static long churn(long state) {
        for (int i = 0; i < 10000; i++) {
            state = state * 31 + (state >> 7);
        }
        return state;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 5000; i++) {
            kept = churn(kept + 1);
        }
        Thread worker = new Thread(() -> {
            while (true) {
                kept = churn(kept + 1);
            }
        });
        worker.setDaemon(true);
        worker.start();
        System.out.println("ready");
        for (var input = new java.util.Scanner(System.in); input.hasNextLine();) {
            System.out.println(input.nextLine());
        }
    }
}
