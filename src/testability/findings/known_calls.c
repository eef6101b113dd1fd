/* The table of library calls that are hazards, indexed by class. It lists only what is sure from the name: a
 * call that is missing costs a finding, but a wrong row makes a false one. */
#include "testability/findings/known_calls.h"

#include <string.h>

#define HTTP_VERBS "get post put patch delete head options request"

static const KnownCall rows[] = {
    /* Java */
    {"java.lang.System", "currentTimeMillis nanoTime", HAZARD_CLOCK},
    {"java.time.Instant java.time.LocalDate java.time.LocalTime java.time.LocalDateTime "
     "java.time.ZonedDateTime "
     "java.time.OffsetDateTime java.time.OffsetTime java.time.Year java.time.YearMonth java.time.MonthDay "
     "org.joda.time.DateTime org.joda.time.LocalDate org.joda.time.LocalDateTime org.joda.time.Instant",
     "now", HAZARD_CLOCK, WHEN_NO_CLOCK},
    {"java.time.Clock java.time.InstantSource", "system*", HAZARD_CLOCK},
    {"java.util.Date org.joda.time.DateTime", "new", HAZARD_CLOCK, WHEN_NO_ARGUMENTS},
    {"java.util.Calendar java.util.GregorianCalendar", "getInstance", HAZARD_CLOCK},
    {"java.util.GregorianCalendar", "new", HAZARD_CLOCK, WHEN_NO_ARGUMENTS},
    {"java.lang.Thread java.util.concurrent.TimeUnit", "sleep", HAZARD_SLEEP},
    {"java.lang.Math java.lang.StrictMath", "random", HAZARD_RANDOMNESS},
    {"java.util.Random java.util.SplittableRandom", "new", HAZARD_RANDOMNESS, WHEN_NO_ARGUMENTS},
    {"java.security.SecureRandom", "new getInstance*", HAZARD_RANDOMNESS},
    {"java.util.concurrent.ThreadLocalRandom", "current", HAZARD_RANDOMNESS},
    {"java.util.random.RandomGenerator", "getDefault of", HAZARD_RANDOMNESS},
    {"java.util.UUID", "randomUUID", HAZARD_RANDOMNESS},
    {"java.util.Collections", "shuffle", HAZARD_RANDOMNESS, WHEN_ONE_ARGUMENT},
    {"org.apache.commons.lang3.RandomStringUtils org.apache.commons.lang3.RandomUtils", "random* next*",
     HAZARD_RANDOMNESS},
    {"java.lang.System", "getenv getProperty getProperties setProperty clearProperty", HAZARD_ENVIRONMENT},
    {"java.lang.Boolean java.lang.Integer java.lang.Long", "getBoolean getInteger getLong",
     HAZARD_ENVIRONMENT},
    {"java.util.Locale java.util.TimeZone java.time.ZoneId java.nio.charset.Charset",
     "getDefault systemDefault defaultCharset", HAZARD_ENVIRONMENT},
    {"java.lang.Runtime", "availableProcessors freeMemory maxMemory totalMemory", HAZARD_ENVIRONMENT},
    {"java.net.InetAddress java.net.NetworkInterface", "getLocalHost getNetworkInterfaces",
     HAZARD_ENVIRONMENT},
    {"java.util.prefs.Preferences", "user* system*", HAZARD_ENVIRONMENT},
    {"java.lang.System", "in console", HAZARD_CONSOLE},
    {"java.lang.IO", "readln", HAZARD_CONSOLE},
    {"java.lang.System java.lang.Runtime", "exit halt", HAZARD_EXIT},
    {"java.lang.System java.lang.Runtime", "load loadLibrary", HAZARD_NATIVE},
    {"java.lang.Runtime java.lang.ProcessBuilder", "exec start", HAZARD_PROCESS},
    {"java.lang.Thread", "start startVirtualThread", HAZARD_THREAD},
    {"java.util.concurrent.CompletableFuture", "runAsync supplyAsync", HAZARD_THREAD, WHEN_ONE_ARGUMENT},
    {"java.util.concurrent.Executors java.util.concurrent.ThreadPoolExecutor java.util.Timer "
     "java.util.concurrent.ScheduledThreadPoolExecutor java.util.concurrent.ForkJoinPool",
     "new* commonPool", HAZARD_THREAD, .deeds = "submit execute schedule* invoke*"},
    {"java.io.FileInputStream java.io.FileOutputStream java.io.FileReader java.io.FileWriter "
     "java.io.RandomAccessFile java.util.zip.ZipFile java.util.jar.JarFile java.nio.channels.FileChannel",
     "new open", HAZARD_FILE, WHEN_PATH},
    {"java.util.Scanner", "new", HAZARD_FILE, WHEN_FILE},
    {"java.io.PrintWriter java.io.PrintStream", "new", HAZARD_FILE, WHEN_FILE_OR_NAME},
    {"java.nio.file.Files", "read* write* new* lines list walk* copy move delete* createFile createDirector*",
     HAZARD_FILE, WHEN_PATH},
    {"java.io.File java.nio.file.Files",
     "exists notExists isFile isDirectory isRegularFile isReadable can* list* length size lastModified "
     "mkdir* "
     "delete createNewFile",
     HAZARD_FILE_LOOKUP, WHEN_PATH},
    {"java.net.Socket java.net.ServerSocket java.net.DatagramSocket java.net.MulticastSocket", "new",
     HAZARD_NETWORK},
    {"java.nio.channels.SocketChannel java.nio.channels.ServerSocketChannel "
     "java.nio.channels.DatagramChannel",
     "open", HAZARD_NETWORK},
    {"java.net.URL", "openConnection openStream getContent", HAZARD_URL},
    {"java.net.InetAddress", "getByName getAllByName", HAZARD_NETWORK},
    {"java.rmi.Naming javax.mail.Transport jakarta.mail.Transport", "lookup bind rebind send",
     HAZARD_NETWORK},
    {"javax.naming.InitialContext", "new", HAZARD_SINGLETON, .deeds = "lookup"},
    {"java.net.http.HttpClient", "newHttpClient newBuilder", HAZARD_NETWORK, .deeds = "send*"},
    {"okhttp3.OkHttpClient okhttp3.OkHttpClient.Builder", "new", HAZARD_NETWORK, .deeds = "newCall"},
    {"org.apache.http.impl.client.HttpClients org.apache.http.impl.client.HttpClientBuilder "
     "org.apache.hc.client5.http.impl.classic.HttpClients",
     "create* custom", HAZARD_NETWORK, .deeds = "execute"},
    {"org.springframework.web.client.RestTemplate", "new", HAZARD_NETWORK,
     .deeds = "getFor* postFor* patchFor* put delete exchange execute"},
    {"org.springframework.web.client.RestClient org.springframework.web.reactive.function.client.WebClient "
     "jakarta.ws.rs.client.ClientBuilder javax.ws.rs.client.ClientBuilder",
     "create builder new*", HAZARD_NETWORK, .deeds = HTTP_VERBS " method"},
    {"org.apache.kafka.clients.producer.KafkaProducer org.apache.kafka.clients.consumer.KafkaConsumer", "new",
     HAZARD_NETWORK, .deeds = "send poll"},
    {"java.sql.DriverManager", "getConnection", HAZARD_DATABASE},
    {"jakarta.persistence.Persistence javax.persistence.Persistence", "createEntityManagerFactory",
     HAZARD_DATABASE},
    {"com.zaxxer.hikari.HikariDataSource redis.clients.jedis.Jedis com.mongodb.client.MongoClients",
     "new create", HAZARD_DATABASE, .deeds = "getConnection getDatabase get set del"},
    {"javax.swing.JFrame javax.swing.JDialog javax.swing.JWindow java.awt.Frame java.awt.Dialog "
     "java.awt.Window "
     "java.awt.FileDialog java.awt.Robot",
     "new", HAZARD_SCREEN},
    {"javax.swing.JOptionPane javax.swing.JFileChooser", "show*", HAZARD_SCREEN},
    {"org.springframework.security.core.context.SecurityContextHolder "
     "org.springframework.web.context.request.RequestContextHolder "
     "org.springframework.context.i18n.LocaleContextHolder jakarta.faces.context.FacesContext "
     "javax.faces.context.FacesContext jakarta.enterprise.inject.spi.CDI javax.enterprise.inject.spi.CDI",
     "get* current*", HAZARD_SINGLETON},

    /* Python */
    {"time", "time time_ns monotonic* perf_counter* process_time*", HAZARD_CLOCK},
    {"time", "localtime gmtime ctime asctime", HAZARD_CLOCK, WHEN_NO_ARGUMENTS},
    {"time", "strftime", HAZARD_CLOCK, WHEN_ONE_ARGUMENT},
    {"datetime.datetime datetime.date django.utils.timezone pendulum arrow pandas.Timestamp",
     "now utcnow today", HAZARD_CLOCK},
    {"time asyncio gevent", "sleep", HAZARD_SLEEP},
    {"random numpy.random",
     "random rand* choice* sample shuffle uniform gauss normal* getrandbits expovariate triangular "
     "SystemRandom",
     HAZARD_RANDOMNESS},
    {"random numpy.random", "Random default_rng RandomState", HAZARD_RANDOMNESS, WHEN_NO_ARGUMENTS},
    {"uuid os secrets", "uuid1 uuid4 urandom token_* choice rand*", HAZARD_RANDOMNESS},
    {"os", "environ getenv putenv getcwd getlogin getuid geteuid cpu_count name uname", HAZARD_ENVIRONMENT},
    {"sys", "argv platform", HAZARD_ENVIRONMENT},
    {"platform", "system machine node release platform", HAZARD_ENVIRONMENT},
    {"socket getpass pathlib.Path shutil locale multiprocessing",
     "gethostname getfqdn getuser home cwd which get_terminal_size getlocale getpreferredencoding cpu_count",
     HAZARD_ENVIRONMENT},
    {"builtins getpass", "input getpass", HAZARD_CONSOLE},
    {"sys.stdin sys.stdin.buffer", "read*", HAZARD_CONSOLE},
    {"os", "_exit abort", HAZARD_EXIT},
    {"ctypes ctypes.cdll", "CDLL LoadLibrary", HAZARD_NATIVE},
    {"subprocess", "run call check_call check_output getoutput Popen", HAZARD_PROCESS},
    {"os asyncio", "system popen exec* spawn* fork create_subprocess_*", HAZARD_PROCESS},
    {"threading.Thread threading.Timer", "start", HAZARD_THREAD},
    {"multiprocessing.Process", "start", HAZARD_PROCESS},
    {"concurrent.futures", "ThreadPoolExecutor ProcessPoolExecutor", HAZARD_THREAD, .deeds = "submit map"},
    {"builtins io codecs gzip", "open", HAZARD_FILE, WHEN_PATH},
    {"pathlib.Path", "open read_text read_bytes write_text write_bytes", HAZARD_FILE, WHEN_PATH},
    {"os os.path pathlib.Path shutil glob",
     "exists isfile isdir is_file is_dir listdir scandir walk iterdir glob stat getsize getmtime makedirs "
     "mkdir "
     "remove unlink rmtree",
     HAZARD_FILE_LOOKUP, WHEN_PATH},
    {"requests httpx", HTTP_VERBS, HAZARD_NETWORK},
    {"requests httpx aiohttp urllib3", "Session session Client AsyncClient ClientSession PoolManager",
     HAZARD_NETWORK, .deeds = HTTP_VERBS " send stream"},
    {"urllib.request socket asyncio",
     "urlopen urlretrieve socket create_connection create_server gethostbyname getaddrinfo open_connection",
     HAZARD_NETWORK},
    {"http.client smtplib ftplib imaplib", "HTTPConnection HTTPSConnection SMTP* FTP* IMAP4*",
     HAZARD_NETWORK},
    {"boto3", "client resource", HAZARD_NETWORK, .deeds = "*"},
    {"sqlite3 psycopg psycopg2 pymysql MySQLdb mysql.connector asyncpg pyodbc", "connect", HAZARD_DATABASE},
    {"sqlalchemy", "create_engine", HAZARD_DATABASE, .deeds = "connect begin execute"},
    {"redis pymongo", "Redis StrictRedis from_url MongoClient", HAZARD_DATABASE, .deeds = "*"},
    {"tkinter webbrowser", "Tk open open_new*", HAZARD_SCREEN},
};

struct KnownCalls {
    GHashTable *by_owner; /* Name to a GSList of KnownCall, in the order of the table */
};

KnownCalls *known_calls_new(Names *names) {
    KnownCalls *self = g_new(KnownCalls, 1);
    self->by_owner = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(GStrv) owners = g_strsplit(rows[i].owners, " ", -1);
        for (char **owner = owners; *owner; owner++) {
            gpointer key = (gpointer)names_intern(names, *owner);
            GSList *before = g_hash_table_lookup(self->by_owner, key);
            GSList *list = g_slist_append(before, (gpointer)&rows[i]);
            if (!before) {
                g_hash_table_insert(self->by_owner, key, list);
            }
        }
    }
    return self;
}

void known_calls_free(KnownCalls *self) {
    g_hash_table_unref(self->by_owner);
    g_free(self);
}

bool name_matches(const char *name, const char *patterns) {
    for (const char *pattern = patterns; name && pattern; pattern = strchr(pattern, ' ')) {
        const char *at = name;
        for (pattern += *pattern == ' '; *at && *at == *pattern; at++) {
            pattern++;
        }
        if (*pattern == '*' || (!*at && (*pattern == ' ' || !*pattern))) {
            return true;
        }
    }
    return false;
}

static bool meets(const Code *call, CallCondition condition) {
    unsigned n_arguments = code_count_children(call) - 1;
    const SourceClass *type = code_last_child(call)->type;
    switch (condition) {
    case WHEN_NO_ARGUMENTS:
        return n_arguments == 0;
    case WHEN_ONE_ARGUMENT:
        return n_arguments == 1;
    case WHEN_NO_CLOCK:
        return n_arguments == 0 || (type && name_matches(type->name, "ZoneId ZoneOffset DateTimeZone"));
    case WHEN_FILE:
    case WHEN_FILE_OR_NAME:
        type = n_arguments ? code_child(call, 1)->type : NULL;
        return type && words_hold(condition == WHEN_FILE ? "File Path" : "File String", type->name);
    default:
        return true;
    }
}

static const KnownCall *find_row(const KnownCalls *self, Name owner, const char *member, const Code *code) {
    for (const GSList *link = g_hash_table_lookup(self->by_owner, owner); link; link = link->next) {
        const KnownCall *row = link->data;
        if (name_matches(member, row->members) && meets(code, row->condition)) {
            return row;
        }
    }
    return NULL;
}

const KnownCall *known_calls_find(const KnownCalls *self, const Code *code) {
    if (code->is_class) {
        /* A Python name that is not called, such as `os.environ`. A function that is only named does nothing.
         */
        bool is_setting = code->kind != CODE_EMPTY && code->type && code->type->origin == ORIGIN_UNKNOWN &&
                          g_ascii_islower(*code->type->name) &&
                          words_hold("environ name argv platform", code->type->name);
        return is_setting ? find_row(self, code->type->package, code->type->name, code) : NULL;
    }
    const SourceClass *owner = code->size > 1 ? code[1].type : NULL;
    bool is_library = owner && owner->origin != ORIGIN_SOURCE && !code[1].dimensions;
    return is_library ? find_row(self, owner->qualified, code->name ? code->name : "new", code) : NULL;
}
