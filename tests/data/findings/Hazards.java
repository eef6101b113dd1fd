import java.io.*;
import java.net.Socket;
import java.net.http.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;

// "// => N text" gives the finding on that line, and the number of branches that its remedy frees.
// No other line may have one. Remedied.java holds these classes after their remedies.

class Window extends javax.swing.JFrame { // => 1 needs a screen through its superclass JFrame
    int width() { return 80; }
}

class Tariff {
    int tax(int net) {
        if (net < 0) return 0;
        if (LocalDate.now().getDayOfMonth() == 1) return 0; // => 4 reads the clock through LocalDate.now() in tax()
        return Math.random() > 0.5 ? 1 : 2; // => 2 draws a random value through Math.random() in tax()
    }
}

class Lease {
    private final long start = System.nanoTime(); // => 4 reads the clock through System.nanoTime() when it is built

    private boolean isOver(long now) { return now - start > 5; }

    String state(long now, boolean loud) {
        String word = loud ? "OVER" : "over";
        return isOver(now) ? word : "";
    }
}

class Dice {
    private final Random random = new Random(); // => 2 draws a random value through new Random() when it is built

    boolean wins() { return random.nextInt(6) == 5; }
}

class Ticket {
    String issue(String owner) {
        String name = owner.isEmpty() ? "nobody" : owner;
        return name + UUID.randomUUID(); // => 0 draws a random value through UUID.randomUUID() in issue()
    }
}

class Mode {
    private static final boolean STRICT = Boolean.getBoolean("strict"); // => 2 depends on the environment through Boolean.getBoolean() when the class loads

    int limit() { return STRICT ? 1 : 9; }

    int width() {
        String set = System.getenv("COLUMNS"); // => 2 depends on the environment through System.getenv() in width()
        return set == null ? 80 : 100;
    }
}

class Counter {
    private static int issued;
    private static final Map<String, String> SEEN = new HashMap<>();

    boolean next() {
        issued++; // => 2 uses 'issued' in next(), static state that tests share
        return issued > 3;
    }

    int visit(String name) {
        return SEEN.put(name, name) == null ? 1 : 0; // => 2 uses 'SEEN' in visit(), static state that tests share
    }
}

class Settings {
    private static final Settings ONE = new Settings();
    private int level;

    static Settings getInstance() { return ONE; }

    int level() { return level; }

    void raise() { level++; }
}

class Printer {
    String print() {
        return Settings.getInstance().level() > 1 ? "all" : "some"; // => 2 uses the shared object Settings.getInstance() in print()
    }
}

interface Post { boolean send(String text) throws IOException; }

class Wire implements Post {
    public boolean send(String text) throws IOException {
        Socket socket = new Socket("mail", 25); // => 2 uses the network through new Socket() in send()
        return socket.getInputStream().read() > 0;
    }
}

class Reminder {
    private final Post post = new Wire(); // => 2 builds its own collaborator with new Wire() when it is built, whose send() uses the network (Hazards.java:94)

    int remind(int days) throws IOException {
        if (days < 3) return 0;
        return post.send("pay") ? 1 : 2;
    }
}

class Quotes {
    private final HttpClient client = HttpClient.newBuilder().build(); // => 2 builds its own collaborator with HttpClient.newBuilder() when it is built, and uses the network with it

    boolean isUp(HttpRequest request) throws Exception {
        return client.send(request, null).statusCode() == 200;
    }
}

class Orders {
    private final java.sql.Connection link;

    Orders() throws Exception {
        link = java.sql.DriverManager.getConnection("jdbc:shop"); // => 3 connects to a database through java.sql.DriverManager.getConnection() in its constructor
    }

    int sign(int n) { return n < 0 ? -1 : 1; }

    static int twice(int n) { return n < 0 ? 0 : 2 * n; }
}

class Napper {
    int nap(int n) throws Exception {
        Thread.sleep(n); // => 2 waits for real time to pass through Thread.sleep() in nap()
        return n < 0 ? -1 : 1;
    }
}

class Lock {
    static int size() {
        return new File("lock").exists() ? 1 : 0; // => 2 looks at a fixed place in the file system through File.exists() in size()
    }

    boolean isEmpty() throws IOException {
        Path list = Path.of("/etc", "locks");
        return Files.readString(list).length() == 0; // => 2 uses the real file system through Files.readString() in isEmpty()
    }
}

class Shell {
    int run(String command) throws Exception {
        Process process = new ProcessBuilder(command).start(); // => 2 runs another program through ProcessBuilder.start() in run()
        if (process.waitFor() != 0) {
            System.exit(1); // => 0 ends the process through System.exit() in run()
        }
        return 0;
    }
}

class Batch {
    private final ExecutorService pool = Executors.newFixedThreadPool(2); // => 0 builds its own collaborator with Executors.newFixedThreadPool() when it is built, and runs code on another thread with it

    void add(Runnable job) {
        if (job != null) pool.submit(job);
    }
}

class Times {
    static long now() { return System.currentTimeMillis(); } // => 1 reads the clock through System.currentTimeMillis() in now()
}

class Session {
    boolean isStale(long seen) {
        return Times.now() - seen > 60; // => 2 calls Times.now() in isStale(), which reads the clock (Hazards.java:165)
    }
}

class Mapper {
    int kind(java.lang.reflect.Field field) { // => 2 branches on a java.lang.reflect.Field passed to kind(), which a test cannot construct
        return field.getType() == int.class ? 1 : 0;
    }
}

class Dead {
    private int unused(int n) { // => 2 has the private method unused(), which nothing in the class calls
        return n < 0 ? -1 : 1;
    }
}

class Deadline implements java.util.function.BooleanSupplier {
    public boolean getAsBoolean() { return System.nanoTime() > 5; } // => 2 reads the clock through System.nanoTime() in getAsBoolean()

    double jitter(double base) {
        if (base > 1) base = Math.random(); // => 0 draws a random value through Math.random() in jitter()
        return base;
    }
}

class Late {
    private Socket link = new Socket(); // => 1 uses the network through new Socket() when it is built

    void setLink(Socket link) { this.link = link; }
}

interface Rates { int of(String country); }

class Flat implements Rates { public int of(String country) { return 20; } }

class Invoice {
    private final Rates rates = new Flat(); // => 2 builds its own collaborator with new Flat() when it is built

    boolean isHigh() { return rates.of("FR") > 9; }

    boolean isListed() throws IOException {
        return new Scanner(new File("list")).nextInt() > new Scanner("7").nextInt(); // => 2 uses the real file system through new Scanner() in isListed()
    }
}
