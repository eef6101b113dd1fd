// What the package `testing` calls. src/runners/go/overlay.c lists where each call is inserted.
package testing

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// What `go test` passes unless the user has set a limit.
const faultlineUsualTimeout = 10 * time.Minute

// Leaves out the tests that are not selected, and returns what to do when the others have run.
func faultlineMain(m *M) func() {
	s := faultline
	if s == nil || s.root.children > 0 {
		return func() {}
	}
	s.Lock()
	defer s.Unlock()
	s.gather()
	s.spool.write("own", s.root.key, "start-up", s.root.own.String())
	s.root.own = nil
	s.suspend(s.root)
	tests, targets, examples := m.tests, m.fuzzTargets, m.examples
	m.tests, m.fuzzTargets, m.examples = nil, nil, nil
	for _, i := range s.choose(len(tests), func(i int) string { return tests[i].Name }) {
		m.tests = append(m.tests, tests[i])
	}
	for _, i := range s.choose(len(targets), func(i int) string { return targets[i].Name }) {
		m.fuzzTargets = append(m.fuzzTargets, targets[i])
	}
	for _, i := range s.choose(len(examples), func(i int) string { return examples[i].Name }) {
		m.examples = append(m.examples, examples[i])
	}
	if s.asked[s.prefix+faultlineStartUp] {
		s.announce(s.root)
		s.spool.write("end", s.root.key, "passed", "", "0")
	}
	s.spool.flush()
	return func() {
		s.watchdog.Stop()
		s.spool.restoreOutput()
	}
}

// The flags have been parsed. Where lines are recorded, tests take turns, so that none is credited with another's.
func faultlineConfigure() {
	if faultline != nil {
		if faultline.orders["parallel"] == nil {
			*parallel = 1
		}
		if *timeout > 0 && *timeout != faultlineUsualTimeout && faultline.orders["lenient"] != nil {
			faultline.limit = *timeout
		}
	}
}

// Tells whether a test must not run: it has ended an earlier process, or comes after the failure that was sought.
func faultlineSkips(c *common) bool {
	s := faultline
	if s == nil {
		return false
	}
	s.Lock()
	defer s.Unlock()
	return c.parent != nil && (s.over || s.dead[s.prefix+c.name])
}

// Starts a test, and returns what to do when its function has returned or panicked.
func faultlineBegin(c *common, function interface{}) func() {
	s := faultline
	if s == nil || c.parent == nil || faultlineSkips(c) {
		return func() {}
	}
	s.Lock()
	defer s.Unlock()
	parent := s.tests[c.parent]
	if parent == nil && (c.level != 1 || len(s.running) > 0) {
		return func() {} // a test is running tests of its own
	}
	if parent != nil && parent.goName == c.name {
		s.tests[c] = parent // testing/synctest runs the same test under another T
	} else {
		s.open(c, parent, function)
	}
	return func() { s.finish(c, recover()) }
}

// The test's function has returned, or else has panicked with the value.
func (s *faultlineSession) finish(c *common, value interface{}) {
	if value != nil {
		s.notePanic(s.tests[c], value)
		stack := string(debug.Stack())
		c.Errorf("panic: %v\n%s", value, stack[strings.Index(stack, "\npanic(")+1:]) // without the probe's frames
		c.mu.Lock()
		c.finished = true
		c.mu.Unlock()
	}
	s.Lock()
	defer s.Unlock()
	if test := s.tests[c]; value != nil && test.row != nil {
		s.dead[s.prefix+test.row.name], test.hasLeftRows = true, true
	}
	s.endRow(s.tests[c], c.Skipped())
	if len(c.sub) > 0 {
		s.suspend(s.tests[c]) // it now waits for its parallel subtests
	}
}

func (s *faultlineSession) open(c *common, parent *faultlineTest, function interface{}) {
	if parent == nil {
		parent = s.root
	}
	parent.hasSubtests = true
	test := s.newTest(parent.current(), c.name)
	file, line := faultlinePlace(function)
	if parent == s.root || strings.HasSuffix(file, "_test.go") {
		test.file, test.line = file, line
	}
	s.tests[c] = test
	s.resume(test)
	c.Cleanup(func() { s.close(c, test) }) // the first to be registered is the last to run
}

func faultlinePlace(function interface{}) (string, int) {
	code := runtime.FuncForPC(reflect.ValueOf(function).Pointer())
	return code.FileLine(code.Entry())
}

func (s *faultlineSession) close(c *common, test *faultlineTest) {
	if faultlineIsCalledBy("runtime.gopanic", 64) {
		return // the process is going down, and the test with it
	}
	failed := c.Failed() // this also asks the race detector
	s.Lock()
	defer s.Unlock()
	test.failed = test.failed || (failed && test.children == 0)
	if c.Skipped() {
		s.end(test, "skipped", test.lastLog)
	} else {
		s.end(test, "passed", "")
	}
	delete(s.tests, c)
	if test.parent != s.root && !test.isParallel {
		s.resume(test.parent)
	} else {
		s.spool.flush()
	}
}

func faultlineIsCalledBy(function string, depth int) bool {
	callers := make([]uintptr, depth)
	frames := runtime.CallersFrames(callers[:runtime.Callers(4, callers)])
	for {
		frame, more := frames.Next()
		if frame.Function == function || !more {
			return frame.Function == function
		}
	}
}

// A parallel test pauses until its parent's function has returned. Returns what to do when it goes on.
func faultlineParallel(c *common) func() {
	s := faultline
	if s == nil {
		return func() {}
	}
	s.Lock()
	defer s.Unlock()
	test := s.tests[c]
	if test == nil || !s.suspend(test.current()) {
		return func() {}
	}
	test.isParallel = true
	s.spool.write("own", test.key, "parallel")
	if test.parent != s.root {
		s.resume(test.parent)
	}
	return func() {
		s.Lock()
		defer s.Unlock()
		test.started = time.Now()
		s.resume(test.current())
	}
}

// Notes what a test logs. With -v it is printed at once, and so is in the output anyway.
func faultlineLog(c *common, text string) {
	if s := faultline; s != nil {
		s.Lock()
		defer s.Unlock()
		if test := s.tests[c].current(); test != nil {
			test.lastLog = text
			if c.chatty == nil {
				s.gather()
				test.print(strings.TrimSuffix(text, "\n") + "\n")
			}
		}
	}
}

// A test's failure is passed on to each ancestor, but is none of theirs.
func faultlineFail(c *common) {
	if s := faultline; s != nil && !faultlineIsCalledBy("testing.(*common).Fail", 1) {
		s.Lock()
		defer s.Unlock()
		if test := s.tests[c].current(); test != nil {
			test.fail(test.lastLog)
		}
	}
}

func (test *faultlineTest) fail(message string) {
	if !test.failed {
		test.failed, test.message = true, strings.TrimSpace(message)
		test.stack = make([]uintptr, 128)
		test.stack = test.stack[:runtime.Callers(2, test.stack)]
	}
}

// A panic would end the process. It is stopped, so that the remaining tests run, and is its test's failure.
func (s *faultlineSession) notePanic(test *faultlineTest, value interface{}) {
	message := fmt.Sprint("panic: ", value)
	s.Lock()
	defer s.Unlock()
	s.hasPanicked = true
	test.current().failed = false // it tells more than an earlier complaint
	test.current().fail(message)
}

// Starts an example, and returns what to do when it has set `passed`.
func faultlineExample(example InternalExample, passed *bool) func() {
	s := faultline
	if s == nil {
		return func() {}
	}
	s.Lock()
	defer s.Unlock()
	test := s.newTest(s.root, example.Name)
	test.file, test.line = faultlinePlace(example.F)
	s.resume(test)
	return func() {
		if value := recover(); value != nil {
			s.notePanic(test, value)
			*passed = false
		}
		s.Lock()
		defer s.Unlock()
		s.gather()
		if !*passed {
			test.fail(test.output[strings.Index(test.output, "\ngot:")+1:])
		}
		s.end(test, "passed", "")
		s.spool.flush()
	}
}
