// Turns the start and the end of a test into records of the spool.
package faultline.agent;

import java.util.BitSet;
import java.util.Map;

final class Reporter {
    private static final int MOST_FRAMES = 64;

    private final Spool spool;
    private final ProbeTable table;
    private final Launch launch; // null unless this run is recorded
    private final String rerun;
    private int tests;

    /** `rerun` is null, or a shell command in which {TEXT} stands for a test's class, TEXT and its method. */
    Reporter(Spool spool, ProbeTable table, Launch launch, String rerun) {
        this.spool = spool;
        this.table = table;
        this.launch = launch;
        this.rerun = rerun;
    }

    /** No test or group is open, and one is about to be. */
    void beginRound() {
        Output.tap();
        if (launch != null) {
            launch.begin();
        }
    }

    void start(Scope test) {
        test.number = ++tests;
        if (launch != null) {
            launch.add(test);
        }
        if (test.wanted) {
            spool.write("start", test.number, test.name);
        } else {
            spool.write("omit", test.name);
            Output.take();
            Visits.take();
        }
        spool.flush();
    }

    void arguments(Scope test, Map<String, String> arguments) {
        for (Map.Entry<String, String> argument : arguments.entrySet()) {
            spool.write("param", test.number, argument.getKey(), argument.getValue());
        }
    }

    void end(Scope test) {
        double seconds = (System.nanoTime() - test.started) / 1000 / 1e6;
        String verdict = test.skipped ? "skipped" : "passed";
        String message = "";
        String printed = Output.take();
        evidence(test);
        if (test.failure != null) {
            Failure failure = new Failure(test.failure);
            boolean stopped = failure.root() instanceof Probes.Timeout;
            verdict = stopped || test.expired ? "timeout" : "failed";
            message = stopped ? "still running after " + Math.round(seconds) + " s" : failure.message();
            int cause = failure.causes.size() - 1;
            while (cause >= 0 && !frames(test, failure.causes.get(cause).getStackTrace())) {
                cause--;
            }
            String trace = failure.trace();
            ClassSource.Place named = cause < 0 ? table.placeNamedIn(trace) : null;
            if (named != null) {
                spool.write("frame", test.number, named.path, named.line, "");
                spool.write("hits", test.number, table.line(named));
            }
            spool.write("output", test.number, printed + trace);
        }
        spool.write("end", test.number, verdict, message, seconds);
        spool.flush();
    }

    /** Writes all but the verdict of a test whose JVM is going down; faultline knows why, and starts anew. */
    void abandon(Scope test) {
        StackTraceElement[] stack = test.thread.getStackTrace();
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit")) {
                spool.explainDeath("the test called System.exit");
            } else if (frame.getClassName().equals(Hooks.class.getName())) {
                spool.explainDeath("the test called Runtime.halt");
            }
        }
        evidence(test);
        frames(test, stack);
        spool.write("output", test.number, Output.take());
        spool.flush();
    }

    void saveLines(Scope test) {
        hits(test);
        spool.flush();
    }

    /** What is written of each test, however it ends. */
    private void evidence(Scope test) {
        String visits = Visits.take();
        if (!visits.isEmpty()) {
            spool.write("observed", test.number, visits);
        }
        hits(test);
        place(test);
        command(test);
    }

    /** The method may be inherited. Its line is that of its first statement; faultline looks for its head. */
    private void place(Scope test) {
        ClassSource own = test.type == null ? null : table.sourceOf(test.type.replace('.', '/'));
        String method = test.method == null ? "" : test.method.replace("[*]", "");
        ClassSource holder = own;
        while (holder != null && !holder.firstLines.containsKey(method)) {
            holder = table.sourceOf(holder.parent);
        }
        if (holder != null) {
            ClassSource.Place place = holder.place(holder.firstLines.get(method));
            spool.write("place", test.number, place.path, place.line);
        } else if (own != null) {
            spool.write("place", test.number, own.path, "");
        }
    }

    private void hits(Scope test) {
        BitSet hits = (BitSet)test.hits.clone();
        hits.andNot(test.saved);
        test.saved.or(hits);
        table.keepDeclared(hits);
        StringBuilder list = new StringBuilder();
        for (int id = hits.nextSetBit(0); id >= 0; id = hits.nextSetBit(id + 1)) {
            list.append(id).append(' ');
        }
        if (list.length() > 0) {
            list.setLength(list.length() - 1);
            spool.write("hits", test.number, list);
        }
    }

    /** Writes the frames that lie in the project, and tells whether there were any. */
    private boolean frames(Scope test, StackTraceElement[] stack) {
        int written = 0;
        for (int i = 0; i < stack.length && written < MOST_FRAMES; i++) {
            ClassSource source = table.sourceOf(stack[i].getClassName().replace('.', '/'));
            if (source != null && stack[i].getLineNumber() > 0) {
                ClassSource.Place place = source.place(stack[i].getLineNumber());
                spool.write("frame", test.number, place.path, place.line,
                            source.functionAt(place, stack[i].getMethodName()));
                written++;
            }
        }
        return written > 0;
    }

    private void command(Scope test) {
        if (rerun != null && test.type != null) {
            int open = rerun.lastIndexOf('{');
            int close = rerun.lastIndexOf('}');
            String filter =
                test.type + (test.method == null ? "" : rerun.substring(open + 1, close) + test.method);
            String quoted = "'" + filter.replace("'", "'\\''") + "'";
            spool.write("command", test.number,
                        rerun.substring(0, open) + quoted + rerun.substring(close + 1));
        }
    }
}
