// Keeps a copy of what a test prints. The streams that the build tool has set still get all of it.
package faultline.agent;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;

final class Output extends OutputStream {
    /** faultline keeps less than this of a test's output. */
    private static final int MOST_BYTES = 1 << 16;

    private static final ByteArrayOutputStream COPY = new ByteArrayOutputStream();
    private static PrintStream out;
    private static PrintStream err;

    private final PrintStream target;

    private Output(PrintStream target) {
        this.target = target;
    }

    /**
     * Call it between test classes only: a test may set streams of its own, and expects to find them again.
     */
    static void tap() {
        if (System.out != out) {
            out = new PrintStream(new Output(System.out), true);
            System.setOut(out);
        }
        if (System.err != err) {
            err = new PrintStream(new Output(System.err), true);
            System.setErr(err);
        }
    }

    /** Returns what has been printed since the last call. */
    static String take() {
        synchronized (COPY) {
            String text = COPY.toString();
            COPY.reset();
            return text;
        }
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte)value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        COPY.write(bytes, start, Math.max(0, Math.min(length, MOST_BYTES - COPY.size())));
        target.write(bytes, start, length);
    }

    @Override
    public void flush() {
        target.flush();
    }
}
