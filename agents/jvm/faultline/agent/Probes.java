// What instrumented code touches. The array is static and final so that the JIT compiler knows its address
// and length: a line's probe compiles to one store. Branches are recorded by calls that repeat the
// comparison, since new jumps would need new stack map frames.
package faultline.agent;

public final class Probes {
    static final int CAPACITY = 1 << 22;

    public static final boolean[] HITS = new boolean[CAPACITY];

    /** The thread that must leave the loop that it is in, or null. */
    static volatile Thread doomed;

    private Probes() {}

    /** Thrown into a test that has run out of time. */
    static final class Timeout extends Error {
        private static final long serialVersionUID = 1;

        Timeout() {
            super("stopped by faultline: the test ran out of time");
        }
    }

    /** Called on each turn of each loop. */
    public static void poll() {
        if (doomed != null) {
            stopIfDoomed();
        }
    }

    private static void stopIfDoomed() {
        if (doomed == Thread.currentThread()) {
            doomed = null;
            throw new Timeout();
        }
    }

    // Each of these marks `id` if the relation holds, and the next probe if not.

    public static void equal(int left, int right, int id) {
        HITS[left == right ? id : id + 1] = true;
    }

    public static void less(int left, int right, int id) {
        HITS[left < right ? id : id + 1] = true;
    }

    public static void greater(int left, int right, int id) {
        HITS[left > right ? id : id + 1] = true;
    }

    public static void same(Object left, Object right, int id) {
        HITS[left == right ? id : id + 1] = true;
    }
}
