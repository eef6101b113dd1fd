package remedied;

import java.io.*;
import java.net.Socket;
import java.net.http.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

// The classes of Hazards.java after their remedies, then code that only looks hard. None has a finding.

class Tariff {
    int tax(int net, Clock clock, Random random) {
        if (LocalDate.now(clock).getDayOfMonth() == 1) return 0;
        return random.nextDouble() > 0.5 ? 1 : 2;
    }
}

record Lease(long start, Clock clock) {
    Lease() { this(System.nanoTime(), Clock.systemUTC()); }

    boolean isOver() { return clock.millis() - start > 5; }
}

class Dice {
    private final Random random;

    Dice(Random random) { this.random = random != null ? random : new Random(); }

    boolean wins() { return random.nextInt(6) == 5; }
}

class Ticket {
    private Supplier<UUID> ids = UUID::randomUUID;

    void setIds(Supplier<UUID> ids) { this.ids = Objects.requireNonNull(ids); }

    String issue(String owner) { return owner.isEmpty() ? "" : owner + ids.get(); }
}

class Counter {
    private int issued;
    private final Map<String, String> seen = new HashMap<>();

    boolean next(String name) { return seen.put(name, name) == null && ++issued > 3; }
}

interface Post { Socket open() throws IOException; }

class Wire implements Post {
    public Socket open() throws IOException { return new Socket("mail", 25); }
}

@lombok.RequiredArgsConstructor
class Reminder {
    private final Post post;

    boolean remind() throws IOException { return post.open().getPort() > 0; }
}

class Quotes {
    @jakarta.inject.Inject private HttpClient client = HttpClient.newHttpClient();

    boolean isUp(HttpRequest request) throws Exception { return client.send(request, null).statusCode() == 200; }
}

class Wiring {
    @org.springframework.context.annotation.Bean
    Clock clock() { return Clock.systemUTC(); }

    public static void main(String[] words) throws IOException { new Reminder(new Wire()).remind(); }
}

class Lock {
    boolean isEmpty(Path list) throws IOException { return !Files.exists(list) || Files.readString(list).isEmpty(); }
}

class Batch {
    void add(Runnable job, Executor pool) {
        if (job != null) CompletableFuture.runAsync(job, pool);
    }
}

class Session {
    boolean isStale(long seen) { return isStale(seen, System.currentTimeMillis()); }

    boolean isStale(long seen, long now) { return now - seen > 60; }

    protected long now() { return System.nanoTime(); }

    boolean isLate(long due) { return now() > due; }
}

@lombok.extern.slf4j.Slf4j
class Timed {
    int work(int n) {
        long start = System.nanoTime();
        int result = n < 0 ? 0 : n;
        log.debug("took {}", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        return result;
    }
}

class Lookup {
    private static final Map<String, Integer> CODES = new HashMap<>();
    private static final Random FIXED = new Random(7);
    private List<String> items;

    static { add("a"); }

    private static void add(String name) { CODES.put(name, FIXED.nextInt()); }

    List<String> items(String name) {
        if (items == null) items = new ArrayList<>();
        return name == null || !CODES.containsKey(name) ? null : items;
    }

    boolean isFirst(Date day) {
        Calendar calendar = Calendar.getInstance();
        calendar.setTime(day);
        return calendar.get(Calendar.DATE) == 1;
    }

    private void readObject(ObjectInputStream in) {}
}

class Gate {
    private static final java.util.concurrent.atomic.AtomicIntegerFieldUpdater<Gate> STATE = null;
    private static final Clock DEFAULT_CLOCK = Clock.systemUTC();

    boolean open() { return STATE.compareAndSet(this, 0, 1); }

    String user(String given) { return Objects.nonNull(given) ? given : System.getProperty("user.name"); }
}
