// The entry point of the JVM probe. The jar's manifest puts it on the boot class path, where every class
// loader and module can reach it and where it cannot clash with the project's own libraries.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

public final class Agent {
    private Agent() {}

    /** Starts recording, unless this JVM was not started by `faultline run` or holds a probe already. */
    public static void premain(String options, Instrumentation instrumentation) throws IOException {
        String folder = System.getenv("FAULTLINE_SPOOL");
        String root = System.getenv("FAULTLINE_ROOT");
        if (folder == null || root == null || Hooks.installed() || !new File(folder).isDirectory()) {
            return;
        }
        Spool spool = new Spool(new File(folder));
        ProbeTable table = new ProbeTable(spool);
        Reporter reporter = new Reporter(spool, table, System.getenv("FAULTLINE_RERUN"));
        Selection selection = new Selection(new File(folder, "selection"), root);
        double timeout = Double.parseDouble(System.getenv("FAULTLINE_TIMEOUT"));
        Hooks.install(new Session(new Coverage(table), selection, reporter, timeout), spool);
        instrumentation.addTransformer(new Transformer(root, table, spool));
    }
}
