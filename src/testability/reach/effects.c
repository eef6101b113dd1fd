/* What calls into Java's standard library and its best-known neighbours need of the world. */
#include <glib.h>
#include <string.h>

#include "testability/reach/obstacles.h"

/* The first rule that fits decides. Classes are prefixes of qualified names, and a final "$" asks for the
 * whole name. Methods are prefixes of names, with "new" for a constructor; without any, the rule is for all.
 */
static const struct {
    const char *package, *classes, *methods;
    Obstacle effect;
} rules[] = {
    {"java.lang.", "Object$", "wait", OBSTACLE_WAIT},
    {"java.lang.", "Thread$", "sleep join", OBSTACLE_WAIT},
    {"java.lang.", "Thread$", "start new", OBSTACLE_THREAD},
    {"java.lang.", "Class$ ClassLoader$", "getResource getSystemResource", OBSTACLE_RESOURCE},
    {"java.lang.", "Class$", "forName newInstance getMethod getDeclared getField getConstructor",
     OBSTACLE_REFLECTION},
    {"java.lang.", "ClassLoader$ reflect. invoke.", NULL, OBSTACLE_REFLECTION},
    {"java.lang.", "System$ Runtime$", "load exec exit halt", OBSTACLE_NATIVE},
    {"java.lang.", "Process", NULL, OBSTACLE_NATIVE},
    {"java.lang.", "System$", "getProp getenv setProp setSecurity getSecurity console", OBSTACLE_SYSTEM},
    {"java.lang.", "Runtime$ management.", NULL, OBSTACLE_SYSTEM},
    {"java.lang.", "", "parse decode", OBSTACLE_PARSING},
    {"java.lang.", "", NULL, OBSTACLE_NONE},
    {"java.util.", "concurrent.", "await take acquire join invoke", OBSTACLE_WAIT},
    {"java.util.", "concurrent.Future concurrent.CompletableFuture", "get", OBSTACLE_WAIT},
    {"java.util.", "Timer$ concurrent.Exec concurrent.Thread concurrent.Sched concurrent.Fork", NULL,
     OBSTACLE_THREAD},
    {"java.util.", "ResourceBundle ServiceLoader", NULL, OBSTACLE_RESOURCE},
    {"java.util.", "prefs.", NULL, OBSTACLE_SYSTEM},
    {"java.util.", "logging.", NULL, OBSTACLE_LOGGING},
    {"java.util.", "zip.ZipFile jar.JarFile", NULL, OBSTACLE_FILE},
    {"java.util.", "zip. jar. Scanner Properties", "read getNext inflate next load", OBSTACLE_STREAM},
    {"java.util.", "regex.Matcher StringTokenizer", "group next", OBSTACLE_PARSING},
    {"java.util.", "", NULL, OBSTACLE_NONE},
    {"java.io.", "File$", "exists is can list mkdir delete rename create length last", OBSTACLE_FILE_NAME},
    {"java.io.", "FileIn FileOut FileReader FileWriter RandomAccessFile", "new", OBSTACLE_FILE},
    {"java.io.", "ObjectInput", NULL, OBSTACLE_SECURITY},
    {"java.io.", "", "read nextToken", OBSTACLE_STREAM},
    {"java.nio.", "file.Files file.FileSystem channels.File", NULL, OBSTACLE_FILE},
    {"java.nio.", "channels.", NULL, OBSTACLE_NETWORK},
    {"java.nio.", "ByteBuffer", "get", OBSTACLE_STREAM},
    {"java.nio.", "charset.Charset$", "forName", OBSTACLE_PARSING},
    {"java.net.", "URL$ URI$", "new create toURL", OBSTACLE_PARSING},
    {"java.net.", "URL$", "open getContent", OBSTACLE_NETWORK},
    {"java.net.", "Socket$ http.HttpClient$", "new connect send", OBSTACLE_SERVER},
    {"java.rmi.", "Naming$", NULL, OBSTACLE_SERVER},
    {"java.sql.", "DriverManager$", "getConnection", OBSTACLE_SERVER},
    {"java.net.", "URLClassLoader", NULL, OBSTACLE_REFLECTION},
    {"java.net.", "URL$ URI$ URLEncoder URLDecoder InetSocketAddress DatagramPacket", NULL, OBSTACLE_NONE},
    {"java.", "net. rmi.", NULL, OBSTACLE_NETWORK},
    {"java.", "text. time.", "parse", OBSTACLE_PARSING},
    {"java.sql.", "Date Time", NULL, OBSTACLE_NONE},
    {"java.", "sql.", NULL, OBSTACLE_DATABASE},
    {"java.", "beans.Introspector beans.XML beans.Beans beans.PropertyDescriptor", NULL, OBSTACLE_REFLECTION},
    {"java.", "security.", NULL, OBSTACLE_SECURITY},
    {"java.awt.",
     "Window$ Frame$ Dialog$ FileDialog Button Label Menu PopupMenu TextField TextArea Choice List$ Checkbox "
     "Scroll Robot Desktop SystemTray TrayIcon dnd.DropTarget$ dnd.DragSource$",
     NULL, OBSTACLE_WINDOW},
    {"java.awt.", "Toolkit GraphicsEnvironment",
     "getScreen getMenuShortcut getSystemClip getDefaultScreen createCustom getBestCursor getMaximumWindow",
     OBSTACLE_WINDOW},
    {"java.awt.", "EventQueue", "invoke", OBSTACLE_THREAD},
    {"java.awt.",
     "Color Point Dimension Rectangle Insets Font$ geom. event. BasicStroke Polygon GridBagConstraints", NULL,
     OBSTACLE_NONE},
    {"java.awt.", "Graphics Image image. print. Toolkit FontMetrics font. MediaTracker", NULL,
     OBSTACLE_GRAPHICS},
    {"java.", "awt.", NULL, OBSTACLE_WIDGET},
    {"java.", "applet.", NULL, OBSTACLE_WINDOW},
    {"javax.swing.", "JFrame JDialog JWindow JApplet", NULL, OBSTACLE_WINDOW},
    {"javax.swing.", "", "setDragEnabled", OBSTACLE_WINDOW},
    {"javax.swing.", "JOptionPane JFileChooser JColorChooser", "show", OBSTACLE_DIALOG},
    {"javax.swing.", "SwingUtilities SwingWorker Timer", "invoke execute start", OBSTACLE_THREAD},
    {"javax.swing.", "ImageIcon", NULL, OBSTACLE_GRAPHICS},
    {"javax.swing.",
     "AbstractAction Action$ KeyStroke event. undo. table.Abstract tree.DefaultMutable tree.TreePath", NULL,
     OBSTACLE_NONE},
    {"javax.", "swing.", NULL, OBSTACLE_WIDGET},
    {"javax.", "imageio. print. sound.", NULL, OBSTACLE_GRAPHICS},
    {"javax.", "media. vecmath.", NULL, OBSTACLE_FOREIGN},
    {"javax.", "naming.InitialContext$", "lookup doLookup", OBSTACLE_SERVER},
    {"javax.", "net. naming. rmi. mail. jms. management.remote.", NULL, OBSTACLE_NETWORK},
    {"javax.", "sql. persistence.", NULL, OBSTACLE_DATABASE},
    {"javax.", "crypto. security.", NULL, OBSTACLE_SECURITY},
    {"", "javax.xml. org.w3c. org.xml.", NULL, OBSTACLE_XML},
    {"", "org.eclipse.swt. org.eclipse.jface. org.eclipse.ui. javafx. android.", NULL, OBSTACLE_TOOLKIT},
    {"", "jakarta.persistence. org.hibernate. org.springframework.jdbc. com.mongodb.", NULL,
     OBSTACLE_DATABASE},
    {"", "org.apache.http. org.apache.hc. org.apache.commons.httpclient. okhttp3. io.netty.channel.", NULL,
     OBSTACLE_NETWORK},
    {"", "org.slf4j. org.apache.log4j. org.apache.logging. org.apache.commons.logging.", NULL,
     OBSTACLE_LOGGING},
    {"",
     "org.apache.commons.lang org.apache.commons.collections com.google.common.base. "
     "com.google.common.collect.",
     NULL, OBSTACLE_NONE},
};

static bool has_any_prefix(const char *text, const char *prefixes) {
    for (const char *prefix = prefixes;; prefix++) {
        const char *at = text;
        for (; *at && *at == *prefix; at++) {
            prefix++;
        }
        if (*prefix == ' ' || !*prefix || (*prefix == '$' && !*at)) {
            return true;
        }
        prefix = strchr(prefix, ' ');
        if (!prefix) {
            return false;
        }
    }
}

Obstacle obstacle_of_call(const SourceClass *class, Name name) {
    if (g_str_has_suffix(class->name, "Exception") || g_str_has_suffix(class->name, "Error")) {
        return OBSTACLE_NONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (g_str_has_prefix(class->qualified, rules[i].package) &&
            has_any_prefix(class->qualified + strlen(rules[i].package), rules[i].classes) &&
            (!rules[i].methods || has_any_prefix(name ? name : "new", rules[i].methods))) {
            return rules[i].effect;
        }
    }
    return class->origin == ORIGIN_UNKNOWN ? OBSTACLE_FOREIGN : OBSTACLE_NONE;
}

bool class_is_beyond_generators(const SourceClass *class) {
    return class->modifiers & MODIFIER_FINAL &&
           words_hold("Field Method Constructor Parameter", class->name) &&
           g_str_equal(class->package, "java.lang.reflect");
}

bool class_is_container(const SourceClass *class) {
    return g_str_has_prefix(class->package, "java.util") &&
           !has_any_prefix(class->qualified + strlen("java.util"),
                           ".regex. .StringTokenizer .Arrays$ .Objects$ .Collections$");
}
