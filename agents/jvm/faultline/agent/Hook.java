// The methods of the test frameworks that report to the probe. Patching them, instead of registering
// listeners, works under any build tool and adds nothing to the class path.
package faultline.agent;

import java.util.HashSet;
import java.util.Set;

enum Hook {
    JUNIT4_GROUP_STARTED(Place.ENTRY, "run(Lorg/junit/runner/notification/RunNotifier;)",
                         Names.PARENT_RUNNER),
    JUNIT4_GROUP_FINISHED(Place.EXIT, "run(Lorg/junit/runner/notification/RunNotifier;)",
                          Names.PARENT_RUNNER),
    JUNIT4_STARTED(Place.EXIT, "fireTestStarted(", Names.NOTIFIER),
    JUNIT4_FAILED(Place.ENTRY, "fireTestFailure(", Names.NOTIFIER),
    JUNIT4_ASSUMED(Place.ENTRY, "fireTestAssumptionFailed(", Names.NOTIFIER),
    JUNIT4_IGNORED(Place.ENTRY, "fireTestIgnored(", Names.NOTIFIER),
    JUNIT4_FINISHED(Place.EXIT, "fireTestFinished(", Names.NOTIFIER),
    JUNIT4_CREATING(Place.ENTRY, "createTest()",
                    "org/junit/runners/parameterized/BlockJUnit4ClassRunnerWithParameters"),
    JUNIT4_INVOKING(Place.ENTRY, "invokeExplosively(", "org/junit/runners/model/FrameworkMethod"),
    JUNIT4_INVOKING_LEGACY(Place.ENTRY, "runBare()", "junit/framework/TestCase"),
    JUNIT4_PARALLEL(Place.DISABLE, "setScheduler(", Names.PARENT_RUNNER),

    PLATFORM_STARTED(Place.EXIT, "executionStarted(", Names.LISTENER),
    PLATFORM_SKIPPED(Place.EXIT, "executionSkipped(", Names.LISTENER),
    PLATFORM_FINISHED(Place.EXIT, "executionFinished(", Names.LISTENER),
    PLATFORM_PREPARING(Place.ENTRY, "execute()", Names.TASK),
    PLATFORM_SKIP_CHECKED(Place.RESULT, "checkWhetherSkipped()", Names.TASK),
    PLATFORM_INVOKING(Place.ENTRY, "invokeMethod(Ljava/lang/reflect/Method;",
                      "org/junit/platform/commons/util/ReflectionUtils"),
    PLATFORM_CREATING(Place.ENTRY, "newInstance(Ljava/lang/reflect/Constructor;",
                      "org/junit/platform/commons/util/ReflectionUtils"),
    PLATFORM_PARALLEL(Place.RESULT, "getExecutionMode()", Names.TASK),

    TESTNG_NOTIFIED(Place.EXIT, "runTestListeners(Lorg/testng/ITestResult;Ljava/util/List;",
                    Names.TESTNG_LISTENERS, "org/testng/internal/Invoker"),
    TESTNG_CONFIGURED(Place.EXIT, "runPostConfigurationListeners(", Names.TESTNG_LISTENERS),
    TESTNG_INVOKING(Place.ENTRY, "invokeMethod(Ljava/lang/reflect/Method;Ljava/lang/Object;[",
                    "org/testng/internal/MethodInvocationHelper",
                    "org/testng/internal/invokers/MethodInvocationHelper"),
    TESTNG_PARALLEL(Place.RESULT, "getParallel()Lorg/", "org/testng/xml/XmlSuite", "org/testng/xml/XmlTest"),
    TESTNG_PARALLEL_DATA(Place.DISABLE, "isParallel()Z",
                         "org/testng/internal/annotations/DataProviderAnnotation"),

    SPRING_ASKED(Place.ENTRY, "loadContext(", Names.CONTEXTS),
    SPRING_BUILDING(Place.ENTRY, "loadContextInternal(", Names.CONTEXTS),
    SPRING_BUILT(Place.RESULT, "loadContextInternal(", Names.CONTEXTS);

    enum Place {
        ENTRY,   // called first; may throw
        EXIT,    // called before a void method returns
        RESULT,  // called with the object that the method returns, and may replace it
        DISABLE, // not called: the method does nothing, or returns false
    }

    private static final class Names {
        static final String PARENT_RUNNER = "org/junit/runners/ParentRunner";
        static final String NOTIFIER = "org/junit/runner/notification/RunNotifier";
        static final String LISTENER = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
        static final String TASK = "org/junit/platform/engine/support/hierarchical/NodeTestTask";
        static final String CONTEXTS =
            "org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate";
        static final String TESTNG_LISTENERS = "org/testng/internal/TestListenerHelper";
    }

    static final Hook[] ALL = values();
    private static final Set<String> WATCHED = new HashSet<>();

    static {
        for (Hook hook : ALL) {
            for (String type : hook.types) {
                WATCHED.add(type);
            }
        }
    }

    final Place place;
    private final String signature; // how the method's name and descriptor begin
    private final String[] types;   // its class, in the framework's several versions

    Hook(Place place, String signature, String... types) {
        this.place = place;
        this.signature = signature;
        this.types = types;
    }

    static boolean watches(String type) {
        return WATCHED.contains(type);
    }

    boolean matches(String type, String method) {
        for (String known : types) {
            if (known.equals(type) && method.startsWith(signature)) {
                return true;
            }
        }
        return false;
    }
}
