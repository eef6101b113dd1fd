// Turns the start and the end of a test into records of the spool.
package faultline.agent;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

final class Reporter {
    private static final int MOST_FRAMES = 64;
    private static final int MOST_CAUSES = 16;
    private static final int LONGEST_MESSAGE = 4000;

    private final Spool spool;
    private final ProbeTable table;
    private final String rerun;
    private int tests;

    /** `rerun` is null, or a shell command in which {TEXT} stands for a test's class, TEXT and its method. */
    Reporter(Spool spool, ProbeTable table, String rerun) {
        this.spool = spool;
        this.table = table;
        this.rerun = rerun;
    }

    void start(Scope test) {
        test.number = ++tests;
        if (test.wanted) {
            spool.write("start", test.number, test.name);
        } else {
            spool.write("omit", test.name);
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
        hits(test);
        if (test.failure != null) {
            List<Throwable> causes = causes(test.failure);
            boolean stopped = causes.get(causes.size() - 1) instanceof Probes.Timeout;
            verdict = stopped || test.expired ? "timeout" : "failed";
            message = stopped ? "still running after " + Math.round(seconds) + " s" : describe(causes);
            int cause = causes.size() - 1;
            while (cause >= 0 && !frames(test, causes.get(cause).getStackTrace())) {
                cause--;
            }
            command(test);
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
        hits(test);
        frames(test, stack);
        command(test);
        spool.flush();
    }

    private void hits(Scope test) {
        BitSet hits = test.hits;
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
            String type = stack[i].getClassName().replace('.', '/');
            String path = table.pathOf(type);
            if (path != null && stack[i].getLineNumber() > 0) {
                String function = MethodProbes.functionName(type, stack[i].getMethodName());
                spool.write("frame", test.number, path, stack[i].getLineNumber(), function);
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

    private static List<Throwable> causes(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = failure; cause != null && causes.size() < MOST_CAUSES;
             cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }

    private static String describe(List<Throwable> causes) {
        String text = describe(causes.get(0));
        String root = describe(causes.get(causes.size() - 1));
        return text.contains(root) ? text : text + "\nCaused by: " + root;
    }

    private static String describe(Throwable failure) {
        try {
            String text = failure.toString();
            return text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
        } catch (RuntimeException | Error brokenMessage) {
            return failure.getClass().getName();
        }
    }
}
