// The one text format in which faultline and the probe speak: a record is a line of fields between tabs, with
// backslash, tab, line feed and carriage return escaped.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

final class Records {
    private Records() {}

    static String escape(String field) {
        return field.replace("\\", "\\\\")
            .replace("\t", "\\t")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
            .replace("\0", "\\\\0");
    }

    static void append(StringBuilder text, String kind, Object... fields) {
        text.append(kind);
        for (Object field : fields) {
            text.append('\t').append(field instanceof String ? escape((String)field) : field);
        }
        text.append('\n');
    }

    /** An absent file has no records. */
    static List<String[]> read(File file) throws IOException {
        List<String[]> records = new ArrayList<>();
        String text =
            file.exists() ? new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8) : "";
        for (String line : text.split("\n")) {
            if (!line.isEmpty()) {
                records.add(parse(line));
            }
        }
        return records;
    }

    private static String[] parse(String line) {
        String[] fields = line.split("\t", -1);
        for (int i = 0; i < fields.length; i++) {
            fields[i] = unescape(fields[i]);
        }
        return fields;
    }

    private static String unescape(String field) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < field.length(); i++) {
            char next = field.charAt(i);
            if (next == '\\' && i + 1 < field.length()) {
                next = field.charAt(++i);
                next = next == 't' ? '\t' : next == 'n' ? '\n' : next == 'r' ? '\r' : next;
            }
            text.append(next);
        }
        return text.toString();
    }
}
