// Gathers what watched code passes while a test runs, and keeps the visits that src/runners/watch.h asks for.
package faultline.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

public final class Visits {
    private static final int FIRST_KEPT = 6;
    private static final int MOST_KEPT = 24;
    private static final int MOST_READ = 2000;

    /** One event, watch and line, and the running test's visits to it. */
    private static final class Place {
        String head;
        int count;
        long lastClock;
        String lastValues;
        long keptClock;
        final StringBuilder kept = new StringBuilder();
        final Set<String> values = new HashSet<>();
        final Set<String> patterns = new HashSet<>();
    }

    /** One call in the code. A line may be compiled into several. */
    private static final class Site {
        Place place;
        List<String> names;
        List<String> chains;
        String type;
    }

    private static final Map<String, Place> PLACES = new HashMap<>();
    private static final List<Site> SITES = new ArrayList<>();
    private static long clock;
    private static boolean isReading;

    private Visits() {}

    /**
     * Returns the number that the code passes with its values. The value of each name is reached from the one
     * passed by a chain such as ".a.b", which is null where it cannot be. `type` is the class of the code.
     */
    static synchronized int addSite(String event, int watch, int line, List<String> names,
                                    List<String> chains, String type) {
        String head = event + "\t" + watch + "\t" + line + "\t";
        if (!PLACES.containsKey(head)) {
            PLACES.put(head, new Place());
        }
        Site site = new Site();
        site.place = PLACES.get(head);
        site.place.head = head;
        site.names = names;
        site.chains = chains;
        site.type = type.replace('/', '.');
        SITES.add(site);
        return SITES.size() - 1;
    }

    public static void visitOne(Object value, int site) {
        visit(new Object[] {value}, site);
    }

    public static synchronized void visit(Object[] values, int number) {
        if (isReading) {
            return; // reflection has called a watched class loader
        }
        Site site = SITES.get(number);
        site.place.lastClock = ++clock;
        site.place.lastValues = "";
        if (++site.place.count <= MOST_READ) {
            isReading = true;
            try {
                read(site, values);
            } finally {
                isReading = false;
            }
        }
    }

    private static void read(Site site, Object[] values) {
        StringBuilder text = new StringBuilder();
        StringBuilder pattern = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            String chain = site.chains.get(i);
            String value = chain == null ? null : Values.describe(values[i], chain, site.type);
            if (value != null) {
                text.append('\t').append(site.names.get(i)).append('\t').append(Records.escape(value));
                pattern.append(Values.patternOf(value)).append(' ');
            }
        }
        Place place = site.place;
        place.lastValues = text.toString();
        boolean isNew = place.patterns.add(pattern.toString());
        if (place.values.size() < (isNew ? MOST_KEPT : FIRST_KEPT) && place.values.add(place.lastValues)) {
            keepLast(place);
        }
    }

    /** Returns the visits since the last call. */
    static synchronized String take() {
        StringBuilder text = new StringBuilder();
        for (Place place : PLACES.values()) {
            if (place.count > 0 && place.keptClock != place.lastClock) {
                keepLast(place);
            }
            text.append(place.kept);
            place.count = 0;
            place.keptClock = 0;
            place.kept.setLength(0);
            place.values.clear();
            place.patterns.clear();
        }
        clock = 0;
        return text.toString();
    }

    private static void keepLast(Place place) {
        place.kept.append(place.head).append(place.lastClock).append(place.lastValues).append('\n');
        place.keptClock = place.lastClock;
    }
}
