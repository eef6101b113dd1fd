// The probe for Node.js, which enters every process of the test command through NODE_OPTIONS.
//
// It hands module loaders the project's files with counters in them (serving.js), keeps the counts
// (counters.js), and learns from an adapter for each test framework when a test starts and ends. The runner
// in src/runners/node puts the counters in and gives the counts their meaning.
"use strict";

const PACKAGE_MANAGER = /(^|\/)(npm|npx|pnpm|yarn|yarnpkg|corepack)(-cli|-[\d.]+)?(\.[cm]?js)?$/;

// Code with counters finds us by this name, also in the sandboxes of Jest and jsdom.
function expose(scope, services) {
    Object.defineProperty(scope, "__faultline", {value: services, configurable: true});
}

// A function's text may be compared, or be sent to run in a place without counters.
function hideCounters(prototype) {
    const original = prototype.toString;
    const {toString} = {
        toString() {
            return original.call(this === toString ? original : this)
                .replace(/__cov_\w{8}\([\d, ]*\)[;,]/g, "");
        },
    };
    prototype.toString = toString;
}

// Package managers put folders of their own first in PATH. Our `node` must stay ahead of theirs, since it
// brings the probe back where a script sets NODE_OPTIONS.
function keepOurNodeFirst() {
    const {prototype} = require("child_process").ChildProcess;
    const {spawn} = prototype;
    prototype.spawn = function(options) {
        options.envPairs =
            options.envPairs?.map(pair => pair.replace(/^PATH=/, () => `PATH=${__dirname}/bin:`));
        return spawn.call(this, options);
    };
}

// A test may give a child process an environment of its own, which then gets the probe too.
function followChildren() {
    const childProcess = require("child_process");
    const {env} = process;
    const ours = Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith("FAULTLINE_")));
    const withProbe = given => {
        const options = `${ours.FAULTLINE_NODE_OPTION} ${given.NODE_OPTIONS ?? ""}`;
        const hasProbe = given.NODE_OPTIONS?.includes(ours.FAULTLINE_NODE_OPTION);
        return hasProbe || !env.FAULTLINE_TEST ?
            given :
            {...given, ...ours, FAULTLINE_TEST: env.FAULTLINE_TEST, NODE_OPTIONS: options};
    };
    const adapt = word => (word?.env ? {...word, env: withProbe(word.env)} : word);
    for (const name of ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"]) {
        childProcess[name] =
            new Proxy(childProcess[name],
                      {apply: (target, self, words) => Reflect.apply(target, self, words.map(adapt))});
    }
}

function start() {
    require("./warm.js");
    const vm = require("vm");
    const launch = require("./launch.js");
    const services = {counter: require("./counters.js").counter, part: name => require(`./${name}.js`)};
    const {createContext} = vm;
    expose(globalThis, services);
    hideCounters(Function.prototype);
    vm.createContext = function(...args) {
        const context = createContext.apply(this, args);
        const inside =
            vm.runInContext("({scope: this, prototype: Object.getPrototypeOf(() => {})})", context);
        expose(inside.scope, services);
        hideCounters(inside.prototype);
        return context;
    };
    launch.note();
    followChildren();
    require("./tests.js").install();
    require("./serving.js").install();
    if (launch.mayUseNodeTest) {
        require("./node_test.js").install();
    }
    require("module").syncBuiltinESMExports();
}

if (PACKAGE_MANAGER.test(process.argv[1] || "")) {
    keepOurNodeFirst();
} else if (process.env.FAULTLINE_SPOOL && require("fs").existsSync(process.env.FAULTLINE_SPOOL)) {
    start();
}
