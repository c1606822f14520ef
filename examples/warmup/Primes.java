// usage: java Primes [ITERATIONS]
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

public class Primes {
    static int countPrimes(boolean[] composite) {
        int limit = composite.length;
        int count = 0;
        for (int i = 2; i < limit; i++) {
            if (composite[i]) continue;
            count++;
            for (int multiple = 2 * i; multiple < limit; multiple += i) composite[multiple] = true;
        }
        return count;
    }

    static void report(OutputStream channel, long start) throws IOException {
        long end = System.nanoTime();
        StringBuilder line = new StringBuilder().append(end - start).append(" ns @").append(end);
        channel.write(line.append('\n').toString().getBytes());
    }

    public static void main(String[] args) throws IOException {
        String descriptor = System.getenv("WHYSLOWER_FD");
        OutputStream channel =
            descriptor == null ? System.out : new FileOutputStream("/dev/fd/".concat(descriptor), true);
        boolean[] composite = new boolean[200_000];
        for (int left = args.length > 0 ? Integer.parseInt(args[0]) : 300; left > 0; left--) {
            long start = System.nanoTime();
            if (countPrimes(composite) != 17_984) throw new AssertionError();
            report(channel, start);
        }
    }
}
