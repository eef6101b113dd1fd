// The threads that act when a test does not end by itself: one watches the clock, one runs at the JVM's exit.
package faultline.agent;

final class Watchdog extends Thread {
    private static final long TICK_MILLISECONDS = 100;

    /** How JUnit 4, JUnit 5 and TestNG name the thread on which they run a test that has a time limit. */
    private static final String[] TIMED_THREADS = {"Time-limited test", "junit-timeout-thread",
                                                   "junit-jupiter-timeout-invocation", "TestNG-method="};

    private final Session session;
    private final boolean atExit;

    /** The threads join the system's group, where checks for leaked threads do not look. */
    private Watchdog(Session session, boolean atExit) {
        super(systemGroup(), "faultline");
        this.session = session;
        this.atExit = atExit;
        setDaemon(true);
    }

    static void watch(Session session) {
        new Watchdog(session, false).start();
        Runtime.getRuntime().addShutdownHook(new Watchdog(session, true));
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
            thread.join(5 * TICK_MILLISECONDS);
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
