// Shop ROUNDS: serves for about that many milliseconds of CPU time, and exits with 3. It prints "ready" once warm.
// Half-way it meets a second kind of offer, so the JVM throws its compiled code away. One thread only waits.
import java.util.concurrent.CountDownLatch;

public class Shop {
  interface Offer {
    long apply(long cents);
  }

  static volatile long sink;
  static volatile Offer offer = cents -> cents - 1;

  static long mix(long seed, int rounds) {
    for (int i = 0; i < rounds; i++) seed = seed * 6364136223846793005L + (seed >>> 29); // mixes
    return seed;
  }

  static long price(long order) {
    return offer.apply(mix(order, 3000));
  }

  static long wrap(long order) {
    return mix(order, 1000);
  }

  static void serve(long rounds) {
    for (long order = 1; order < 160 * rounds; order++) {
      sink = price(order) + wrap(order);
      if (order % 16 == 0) sink = Runtime.getRuntime().freeMemory();
    }
  }

  static void awaitClosing() {
    try {
      new CountDownLatch(1).await(); // waits
    } catch (InterruptedException impossible) {
    }
  }

  static int descend(int depth) {
    return descend(depth + 1) + 1;
  }

  public static void main(String[] arguments) {
    Thread porter = new Thread(Shop::awaitClosing, "porter");
    porter.setDaemon(true);
    porter.start();
    try {
      descend(0);
    } catch (StackOverflowError expected) {
      // The JVM learns of it by a signal of its own.
    }
    long half = Long.parseLong(arguments[0]) / 2;
    serve(Math.min(half, 200));
    System.out.println("ready");
    serve(half - 200);
    offer = cents -> cents / 2;
    serve(half);
    System.exit(3);
  }
}
