// Words a test's failure. Frameworks wrap an exception in several others, so the root cause leads.
package faultline.agent;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;

final class Failure {
    private static final int MOST_CAUSES = 16;
    private static final int LONGEST_MESSAGE = 3000;
    private static final int LONGEST_WRAPPER = 300;

    /** From the exception that ended the test to its root cause. */
    final List<Throwable> causes = new ArrayList<>();

    Failure(Throwable thrown) {
        for (Throwable cause = thrown; cause != null && causes.size() < MOST_CAUSES;
             cause = cause.getCause()) {
            causes.add(cause);
        }
    }

    Throwable root() {
        return causes.get(causes.size() - 1);
    }

    /** A failed assertion says what the test expected, so it comes before its cause. */
    String message() {
        String outer = describe(causes.get(0), LONGEST_MESSAGE);
        String root = describe(root(), LONGEST_MESSAGE);
        if (causes.get(0) instanceof AssertionError || outer.equals(root)) {
            return outer.contains(root) ? outer : outer + "\nCaused by: " + root;
        }
        return root + "\nWrapped in: " + describe(causes.get(0), LONGEST_WRAPPER);
    }

    String trace() {
        StringWriter text = new StringWriter();
        try {
            causes.get(0).printStackTrace(new PrintWriter(text));
        } catch (RuntimeException | Error brokenMessage) {
            text.write(message());
        }
        return text.toString();
    }

    /**
     * Tells whether `later` only repeats this failure. A library that builds something once for many tests,
     * such as a Spring context, reports the cause to the first. To the rest it throws the same wrapper,
     * empty.
     */
    boolean isRepeatedBy(Throwable later) {
        Throwable first = causes.get(0);
        StackTraceElement[] one = first.getStackTrace();
        StackTraceElement[] other = later.getStackTrace();
        return causes.size() > 1 && later.getCause() == null && first.getClass() == later.getClass() &&
            one.length > 0 && other.length > 0 && one[0].getClassName().equals(other[0].getClassName());
    }

    private static String describe(Throwable failure, int limit) {
        try {
            String text = failure.toString();
            return text.substring(0, Math.min(text.length(), limit));
        } catch (RuntimeException | Error brokenMessage) {
            return failure.getClass().getName();
        }
    }
}
