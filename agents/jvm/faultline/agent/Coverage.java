// Gathers the marks that probes leave. A static initialiser runs once, in whichever test comes first, but
// every test that uses the class depends on it: what it ran is kept apart, and added to each such test.
package faultline.agent;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

final class Coverage {
    private static final class Initializer {
        final String type;
        final BitSet hits = new BitSet();
        int[] signsOfUse;

        Initializer(String type) {
            this.type = type;
        }
    }

    private final ProbeTable table;
    private final List<Initializer> running = new ArrayList<>();
    private final List<Initializer> finished = new ArrayList<>();
    private BitSet gathered = new BitSet();

    Coverage(ProbeTable table) {
        this.table = table;
    }

    /** Returns what has run since the last call. */
    synchronized BitSet take() {
        gather();
        finishFrom(0); // those that are left have thrown
        BitSet taken = gathered;
        gathered = new BitSet();
        return taken;
    }

    /** Notes that the running test uses what `initializing` has been, or will be, told of. */
    synchronized void use(String type) {
        gathered.set(table.classProbe(type));
    }

    synchronized void initializing(String type) {
        gather();
        running.add(new Initializer(type));
    }

    synchronized void initialized(String type) {
        gather();
        for (int i = running.size() - 1; i >= 0; i--) {
            if (running.get(i).type.equals(type)) {
                finishFrom(i);
                return;
            }
        }
    }

    /** Adds to `hits` the initialisers of the classes that it uses, or that `failure` found unusable. */
    synchronized void addInitializers(BitSet hits, Throwable failure) {
        String prefix = "Could not initialize class ";
        if (failure instanceof NoClassDefFoundError &&
            String.valueOf(failure.getMessage()).startsWith(prefix)) {
            hits.set(table.classProbe(failure.getMessage().substring(prefix.length()).replace('.', '/')));
        }
        // An initialiser finishes after those that it uses, so one pass backwards reaches them all.
        for (int i = finished.size() - 1; i >= 0; i--) {
            for (int id : finished.get(i).signsOfUse) {
                if (hits.get(id)) {
                    hits.or(finished.get(i).hits);
                    break;
                }
            }
        }
    }

    private void finishFrom(int depth) {
        while (running.size() > depth) {
            Initializer initializer = running.remove(running.size() - 1);
            initializer.signsOfUse = table.signsOfUse(initializer.type);
            finished.add(initializer);
            if (!running.isEmpty()) {
                running.get(running.size() - 1).hits.set(table.classProbe(initializer.type));
            }
        }
    }

    private void gather() {
        boolean[] marks = Probes.HITS;
        BitSet initializer = running.isEmpty() ? gathered : running.get(running.size() - 1).hits;
        for (int id = table.count() - 1; id >= 0; id--) {
            if (marks[id]) {
                marks[id] = false;
                gathered.set(id);
                initializer.set(id);
            }
        }
    }
}
