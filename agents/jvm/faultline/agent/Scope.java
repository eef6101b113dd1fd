// A test, or a group of tests such as a class, from its start to its end.
package faultline.agent;

import java.util.BitSet;
import java.util.List;

final class Scope {
    /** What the framework calls this test or group in its events; compared with equals. */
    final Object key;

    final String type;   // the test class, or null
    final String method; // as the build tool's filter knows it, or null
    final String label;

    /** Of a group, what its set-up ran. */
    final BitSet hits = new BitSet();

    /** Those of them that have been written. */
    final BitSet saved = new BitSet();

    final Thread thread = Thread.currentThread();
    final long started = System.nanoTime();

    /** The framework's name, an id and classes, by which Starter can run it again. */
    List<String> address;

    String name;
    int number;
    boolean wanted;
    boolean setUp;     // a group whose first member has begun
    boolean isInvoked; // its own method has been called
    boolean hasArguments;
    boolean skipped;
    boolean expired;
    Throwable failure;

    Scope(Object key, String type, String method, String label) {
        this.key = key;
        this.type = type;
        this.method = method;
        this.label = label;
    }

    void fail(Throwable cause) {
        if (failure == null) {
            failure = cause == null ? new AssertionError("failed") : cause;
        }
    }
}
