// Two tellers check orders side by side and post them under one monitor. It runs with no flag, so the steps are inlined
// into a loop that is compiled while it runs. Arguments: seconds, then optionally a step and how much faster it is.
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

public class Ledger {
  static String faster = "";
  static int percent;
  static volatile long sink;
  static volatile boolean closed;

  final TreeMap<Long, Long> balances = new TreeMap<>();
  volatile long posted;

  static int amount(String step, int usual) {
    return step.equals(faster) ? usual / 100 * (100 - percent) : usual;
  }

  static long mix(long seed, int rounds) {
    for (int i = 0; i < rounds; i++) seed = seed * 6364136223846793005L + (seed >>> 29) + 1;
    return seed;
  }

  /** Its time is in the JDK and in allocation. */
  static long verify(long order, int lines) {
    long sum = 0;
    for (int i = 0; i < lines; i++) sum += Long.toString(order * 7919 + i, 7).hashCode();
    return sum;
  }

  long settle(long order, int rounds) {
    return balances.merge(order % 512, mix(order, rounds), Long::sum);
  }

  void serve() {
    int lines = amount("verify", 4_000), rounds = amount("settle", 600_000);
    for (long order = 1_000_000; !closed; order++) {
      long proof = verify(order, lines);
      synchronized (this) {
        sink = settle(proof, rounds);
        posted++;
      }
      sink = Runtime.getRuntime().freeMemory();
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    if (arguments.length > 2) {
      faster = arguments[1];
      percent = Integer.parseInt(arguments[2]);
    }
    Ledger ledger = new Ledger();
    List<Thread> tellers = new ArrayList<>();
    for (int i = 0; i < 2; i++) tellers.add(new Thread(ledger::serve, "teller-" + i));
    tellers.forEach(Thread::start);
    Thread.sleep(700);
    long begin = System.nanoTime(), first = ledger.posted;
    Thread.sleep((long) (1000 * Double.parseDouble(arguments[0])));
    System.out.println("ns_per_unit " + (System.nanoTime() - begin) / (ledger.posted - first));
    closed = true;
  }
}
