import java.io.File;
import java.net.Socket;
import java.util.Map;

// "// => N text" gives a class's number of branches, and a reason that must point at that line.
// "// => N" alone is for a class whose every branch a test can reach at will.

class Window extends javax.swing.JFrame { // => 1 needs a screen for its superclass JFrame
}

class Dialler {
    Dialler(String host) throws Exception {
        new Socket(host, 80).close(); // => 3 needs a running server for new Socket() in its constructor
    }

    int sign(int n) {
        return n < 0 ? -1 : 1;
    }
}

class Napper {
    int nap(int n) throws Exception {
        Thread.sleep(n); // => 3 waits in Thread.sleep() in nap()
        return n < 0 ? -1 : 1;
    }
}

class Finder {
    static int size() {
        return new File("lock").exists() ? 1 : 0; // => 3 branches on exists() in size(), which the outside world decides
    }
}

class Lazy {
    private static Map<String, String> settings;

    static int width(int n) {
        settings.clear(); // => 3 needs static state to be set up for 'settings' in width()
        return n < 0 ? -1 : 1;
    }
}

class Counter {
    private int ticks;

    boolean tick() {
        return ++ticks == 1000; // => 3 branches on 'ticks' in tick(), inner state that a caller cannot set
    }
}

class Dead {
    private int unused(int n) { // => 3 has private code in unused() that nothing calls
        return n < 0 ? -1 : 1;
    }
}

abstract class Orphan { // => 3 has no constructor, factory or subclass that a test can use
    int sign(int n) {
        return n < 0 ? -1 : 1;
    }
}

class Listener {
    void watch(java.util.Observable source) {
        source.addObserver(new java.util.Observer() {
            public void update(java.util.Observable from, Object news) { // => 4 has code in update() that only a callback reaches
                System.out.println(news == null ? 0 : 1);
            }
        });
    }
}

enum Sign { // => 3
    PLUS {
        int of(int n) {
            return n < 0 ? -n : n;
        }
    };

    abstract int of(int n);
}

class Flags { // => 5
    static int count(int[][] rows) {
        int count = 0;
        for (int[] row : rows) {
            count += row[0] > 0 ? 1 : 0;
        }
        return count;
    }
}
