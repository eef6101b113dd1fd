// The threads that act when a test does not end by itself: one watches the clock, one runs at the JVM's exit.
package faultline.agent;

final class Watchdog extends Thread {
    private static final long TICK_MILLISECONDS = 50;

    /** How JUnit 4, JUnit 5 and TestNG name the thread on which they run a test that has a time limit. */
    private static final String[] TIMED_THREADS = {"Time-limited test", "junit-timeout-thread",
                                                   "junit-jupiter-timeout-invocation", "TestNG-method="};

    private static volatile Session session;

    private final boolean atExit;

    /** The threads join the system's group, where checks for leaked threads do not look. */
    private Watchdog(boolean atExit) {
        super(systemGroup(), "faultline");
        this.atExit = atExit;
        setDaemon(true);
    }

    static void watch(Session newSession) {
        boolean isFirst = session == null;
        session = newSession;
        if (isFirst) {
            new Watchdog(false).start();
            Runtime.getRuntime().addShutdownHook(new Watchdog(true));
        }
    }

    /** A framework that gives up on a test leaves its thread looping, and marking lines in later tests. */
    static void stopAbandonedThreads() {
        Thread[] threads = new Thread[systemGroup().activeCount()];
        for (int i = systemGroup().enumerate(threads) - 1; i >= 0; i--) {
            for (String name : TIMED_THREADS) {
                if (threads[i].getName().startsWith(name) && threads[i].isInterrupted()) {
                    stopLoop(threads[i]);
                }
            }
        }
    }

    @Override
    public void run() {
        if (atExit) {
            session.abandon();
            return;
        }
        while (true) {
            try {
                Thread.sleep(TICK_MILLISECONDS);
                session.checkClock();
            } catch (InterruptedException | OutOfMemoryError causedByATest) {
                continue;
            }
        }
    }

    private static void stopLoop(Thread thread) {
        if (thread == Thread.currentThread()) {
            return;
        }
        Probes.doomed = thread;
        try {
            thread.join(10 * TICK_MILLISECONDS);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
        Probes.doomed = null;
    }

    private static ThreadGroup systemGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }
}
