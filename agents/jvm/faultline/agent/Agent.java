// The entry point of the JVM probe. The jar's manifest puts it on the boot class path, where every class
// loader and module can reach it and where it cannot clash with the project's own libraries.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

public final class Agent {
    private static String root;
    private static String rerun;
    private static Spool spool;
    private static ProbeTable table;
    private static Launch launch;

    private Agent() {}

    /**
     * Starts recording, unless this JVM was not started by faultline or holds a probe already. `options` is
     * null, or the name of the variable that holds the pattern of a command to rerun a test.
     */
    public static void premain(String options, Instrumentation instrumentation) throws IOException {
        String folder = System.getenv("FAULTLINE_SPOOL");
        if (root != null || folder == null || !new File(folder).isDirectory() ||
            System.getenv("FAULTLINE_ROOT") == null) {
            return;
        }
        root = System.getenv("FAULTLINE_ROOT");
        rerun = System.getenv(options == null ? "FAULTLINE_RERUN" : options);
        boolean isRecorded = !new File(folder, "variant").exists();
        spool = new Spool();
        table = new ProbeTable(spool);
        launch = isRecorded ? new Launch(new File(System.getenv("FAULTLINE_LAUNCHES"))) : null;
        follow(new File(folder));
        Watches watches = new Watches(new File(folder, "watches"));
        boolean hasProbes = isRecorded || System.getenv("FAULTLINE_PROBED") != null;
        instrumentation.addTransformer(new Transformer(root, table, spool, hasProbes, watches));
    }

    /** From now on, takes orders from this spool and reports to it. Returns the tests that it asks for. */
    static Selection follow(File folder) throws IOException {
        double timeout = Double.parseDouble(System.getenv("FAULTLINE_TIMEOUT"));
        Selection selection = new Selection(new File(folder, "selection"), root);
        for (String[] order : Records.read(new File(folder, "variant"))) {
            selection.isOrdered |= order[0].equals("ordered");
            selection.stopsAtFailure |= order[0].equals("stop");
            if (order[0].equals("timeout")) {
                timeout = Double.parseDouble(order[1]);
            } else if (order[0].equals("set")) { // a warm JVM cannot change its environment
                System.setProperty(order[1].split("=", 2)[0], order[1].split("=", 2)[1]);
            }
        }
        spool.moveTo(folder);
        Reporter reporter = new Reporter(spool, table, launch, rerun);
        Hooks.install(new Session(new Coverage(table), selection, reporter, timeout), spool);
        return selection;
    }
}
