// Follows the tests of one JVM, whatever the framework, and credits each with what it ran: its own lines,
// what ran just before it (its constructor and arguments), and the set-up of the groups around it. Tests that
// overlap in time all get what ran meanwhile, which is why the hooks make the frameworks run one at a time.
package faultline.agent;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

final class Session {
    /** The set-up of a class may start servers, so it gets several times a test's allowance. */
    private static final int SET_UP_ALLOWANCE = 5;

    private final Coverage coverage;
    private final Selection selection;
    private final Reporter reporter;
    private final long timeout;
    private final List<Scope> groups = new ArrayList<>();
    private final List<Scope> tests = new ArrayList<>();
    private final BitSet between = new BitSet(); // what has run outside any test
    private Object owner;
    private Scope brokenSetUp; // the last test to fail before its method, for a cause of its own
    private long lastEvent;

    Session(Coverage coverage, Selection selection, Reporter reporter, double timeoutSeconds) {
        this.coverage = coverage;
        this.selection = selection;
        this.reporter = reporter;
        this.timeout = (long)(timeoutSeconds * 1e9);
    }

    Coverage coverage() {
        return coverage;
    }

    /**
     * Tells whether events from `source` count. While anything is open, only those of its source do: one
     * framework may run on top of another, and a test may run tests of its own.
     */
    boolean heeds(Object source) {
        if (owner == null) {
            Watchdog.watch(this);
        }
        if (groups.isEmpty() && tests.isEmpty()) {
            owner = source;
            selection.beginRound();
            reporter.beginRound();
        }
        return owner == source;
    }

    /** Tells whether a test that is about to begin should run. */
    boolean wants(String label) {
        return !tests.isEmpty() || selection.wants(selection.nextName(label));
    }

    /** Tells whether a group that is about to begin should run. */
    boolean wantsGroup(String label) {
        return !tests.isEmpty() || !selection.hasSettled(label);
    }

    /** Tells whether the test that is running, or else the innermost group, should be left out. */
    boolean isUnwanted() {
        Scope test = current();
        return test != null ? !test.wanted : !groups.isEmpty() && !wantsGroup(innermostGroup().label);
    }

    /** Returns the test that this thread runs or works for, or null. */
    Scope current() {
        for (Scope test : tests) {
            if (test.thread == Thread.currentThread()) {
                return test;
            }
        }
        return tests.size() == 1 ? tests.get(0) : null;
    }

    /** Returns the open test or group that has `key`, or null. */
    Scope find(Object key) {
        Scope test = find(tests, key);
        return test != null ? test : find(groups, key);
    }

    /** Returns what has run outside any test, and forgets it. */
    BitSet takeBetween() {
        gather();
        BitSet taken = (BitSet)between.clone();
        between.clear();
        return taken;
    }

    /** Notes that a member of the innermost group is beginning: what ran until the first one is set-up. */
    void finishSetUp() {
        Scope group = groups.isEmpty() ? null : innermostGroup();
        if (group != null && !group.setUp) {
            group.setUp = true;
            group.hits.or(takeBetween());
        }
    }

    /** Returns the classes of the open groups, the outermost first. */
    List<String> enclosingTypes() {
        List<String> types = new ArrayList<>();
        for (Scope group : groups) {
            types.add(String.valueOf(group.type));
        }
        return types;
    }

    void openGroup(Scope group) {
        finishSetUp();
        lastEvent = System.nanoTime();
        groups.add(group);
    }

    void openTest(Scope test) {
        finishSetUp();
        test.hits.or(takeBetween());
        test.name = selection.takeName(test.label);
        test.wanted = selection.wants(test.name);
        tests.add(test);
        reporter.start(test);
    }

    void addArguments(Scope test, Map<String, String> arguments) {
        test.hasArguments = true;
        if (test.wanted) {
            reporter.arguments(test, arguments);
        }
    }

    /** Ends a test or a group. A group that fails, in its set-up or tear-down, is reported as a test. */
    void close(Scope scope) {
        if (groups.contains(scope) && !tests.contains(scope) &&
            (scope.failure != null || selection.asksForGroup(scope.label))) {
            openTest(scope);
        }
        if (tests.contains(scope)) {
            if (scope.failure != null) {
                Watchdog.stopAbandonedThreads();
            }
            complete(scope);
            shareSetUpFailure(scope);
            tests.remove(scope);
            if (scope.wanted) {
                reporter.end(scope);
                selection.isOver |= selection.stopsAtFailure && scope.failure != null;
            }
        }
        if (scope.expired) {
            Probes.doomed = null;
            selection.ban(scope.name);
        }
        groups.remove(scope);
        if (scope.failure != null || scope.name == null) {
            takeBetween(); // a tear-down, or the project's code that words a failure
        }
        lastEvent = System.nanoTime();
    }

    /** Reports a test that begins and ends at once: it is skipped, or has failed. */
    void report(Scope test) {
        openTest(test);
        close(test);
    }

    /** Stops the loop of a test or a set-up that has run too long. faultline ends one that is blocked. */
    synchronized void checkClock() {
        long now = System.nanoTime();
        if (tests.isEmpty() && !groups.isEmpty() && now - lastEvent > SET_UP_ALLOWANCE * timeout) {
            openTest(innermostGroup());
            expire(innermostGroup());
        }
        for (Scope test : tests) {
            if (!test.expired && now - test.started > timeout) {
                expire(test);
            }
        }
    }

    /**
     * Writes what the open tests have run so far, unless the line with this probe is among what they have
     * written.
     */
    synchronized void saveLines(int id) {
        for (Scope test : tests) {
            if (test.wanted && !test.saved.get(id)) {
                complete(test);
                reporter.saveLines(test);
            }
        }
    }

    /** Saves what is known of the open tests, as the JVM is going down. */
    synchronized void abandon() {
        if (tests.isEmpty() && !groups.isEmpty()) {
            openTest(innermostGroup());
        }
        for (Scope test : tests) {
            complete(test);
            if (test.wanted) {
                reporter.abandon(test);
            }
        }
        tests.clear();
        groups.clear();
    }

    private Scope innermostGroup() {
        return groups.get(groups.size() - 1);
    }

    private static void expire(Scope scope) {
        scope.expired = true;
        Probes.doomed = scope.thread;
    }

    private void complete(Scope test) {
        gather();
        for (Scope group : groups) {
            test.hits.or(group.hits);
        }
        coverage.addInitializers(test.hits, test.failure);
    }

    private void shareSetUpFailure(Scope test) {
        if (test.failure == null || test.isInvoked) {
            return;
        }
        if (brokenSetUp != null && new Failure(brokenSetUp.failure).isRepeatedBy(test.failure)) {
            test.failure = brokenSetUp.failure;
            test.hits.or(brokenSetUp.hits);
        } else {
            brokenSetUp = test;
        }
    }

    private void gather() {
        BitSet hits = coverage.take();
        for (Scope test : tests) {
            test.hits.or(hits);
        }
        if (tests.isEmpty()) {
            between.or(hits);
        }
    }

    private static Scope find(List<Scope> scopes, Object key) {
        for (int i = scopes.size() - 1; i >= 0; i--) {
            if (scopes.get(i).key.equals(key)) {
                return scopes.get(i);
            }
        }
        return null;
    }
}
