// Spring builds an application context once, and lends it to each test that has the same configuration. What
// that ran is kept as if it were a class's initialiser, and so counts for each of those tests.
package faultline.agent;

import java.util.HashMap;
import java.util.Map;

final class Spring implements Hooks.Framework {
    private final Session session;
    private final Map<Object, String> names = new HashMap<>(); // by configuration

    Spring(Session session) {
        this.session = session;
    }

    @Override
    public Object handle(Hook hook, Object self, Object[] arguments, Object result) {
        if (!names.containsKey(arguments[0])) {
            names.put(arguments[0], "context " + names.size());
        }
        String name = names.get(arguments[0]);
        if (hook == Hook.SPRING_ASKED) {
            session.coverage().use(name);
        } else if (hook == Hook.SPRING_BUILDING) {
            session.coverage().initializing(name);
        } else {
            session.coverage().initialized(name);
        }
        return result;
    }
}
