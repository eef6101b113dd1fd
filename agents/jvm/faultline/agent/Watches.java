// The functions and lines whose values faultline asks for. src/runners/watch.h describes the file.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Watches {
    static final class Watch {
        int number;
        String path;
        String name; // without those of its classes
        int firstLine;
        int lastLine;
        List<String> parameters;
        final Map<Integer, List<String>> lines = new HashMap<>(); // the names that each reads
    }

    private final List<Watch> all = new ArrayList<>();

    Watches(File file) throws IOException {
        for (String[] record : Records.read(file)) {
            List<String> fields = Arrays.asList(record);
            if (record[0].equals("function")) {
                Watch watch = new Watch();
                watch.number = all.size();
                watch.path = record[1];
                watch.name = record[2].substring(record[2].lastIndexOf('.') + 1);
                watch.firstLine = Integer.parseInt(record[3]);
                watch.lastLine = Integer.parseInt(record[4]);
                watch.parameters = fields.subList(5, record.length);
                all.add(watch);
            } else {
                all.get(all.size() - 1)
                    .lines.put(Integer.valueOf(record[1]), fields.subList(2, record.length));
            }
        }
    }

    /** Returns those in the file of a class. `module` is the folder above that of its build. */
    List<Watch> in(ClassSource source, String module) {
        String ending = "/" + source.path.substring(source.path.lastIndexOf('!') + 1);
        List<Watch> found = new ArrayList<>();
        for (Watch watch : all) {
            if (watch.path.endsWith(ending) && watch.path.startsWith(module)) {
                found.add(watch);
            }
        }
        return found;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }
}
