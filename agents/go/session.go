// Follows the tests of one package. They form a tree: tests, their subtests, and the rows of their tables.
// Only the innermost that is running is open for faultline, and gets the marks that are set. It also counts
// what its ancestors ran before it. What the package's initialisers and TestMain ran is reported apart.
package testing

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// The name of the test that stands for a package's start-up. src/runners/go/names.h has it too.
const faultlineStartUp = "(start-up)"

// See noteDelay.
const faultlineLimitAfterPanic = time.Second

type faultlineTest struct {
	parent     *faultlineTest
	key        string
	name       string // without its package's
	goName     string // what -run knows it by; a row has its test's
	file       string
	line       int
	isParallel bool
	started    time.Time
	values     []string      // the names and values of its row
	before     faultlineHits // what its ancestors had run
	own        faultlineHits
	inner      map[int32]bool // what its descendants ran
	children   int
	hasMore    bool // it has run the project's code since its last child
	failed     bool // by itself, and not through a child
	message    string
	lastLog    string
	output     string
	stack      []uintptr

	row         *faultlineTest // that is running
	loops, rows int
	hasLeftRows bool // a panic has ended its loop
	hasSubtests bool
}

type faultlineSession struct {
	sync.Mutex
	spool         faultlineSpool
	marks         faultlineMarks
	prefix        string              // of the names in this package
	shard, shards int                 // of this run
	orders        map[string][]string // the names that src/runners/go/orders.h lists under each word
	dead, asked   map[string]bool
	limit         time.Duration
	watchdog      *time.Timer
	stops, over   bool // it is to stop at a failure; and has
	hasPanicked   bool
	root          *faultlineTest
	tests         map[*common]*faultlineTest
	running       []*faultlineTest
	keys          int
}

// Nil unless faultline started this process. The project's packages import this one, so it is set before they start.
var faultline = faultlineStart()

func faultlineStart() *faultlineSession {
	folder := os.Getenv("FAULTLINE_SPOOL")
	if folder == "" {
		return nil
	}
	os.Unsetenv("FAULTLINE_SPOOL") // a test may start this program again, or `go test`
	s := &faultlineSession{orders: map[string][]string{}, tests: map[*common]*faultlineTest{}}
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if dir, _ := filepath.Rel(os.Getenv("FAULTLINE_ROOT"), here); dir != "." {
		s.prefix = dir + "::"
	}
	s.readOrders(folder)
	process := strconv.Itoa(os.Getpid())
	stem := filepath.Join(folder, "go-"+process)
	faultlineCheck(s.marks.open(stem + ".marks"))
	faultlineCheck(s.spool.open(stem))
	s.watchdog = time.AfterFunc(time.Hour, s.noteDelay)
	s.spool.write("process", process)
	s.root = s.newTest(nil, faultlineStartUp)
	s.resume(s.root)
	return s
}

func (s *faultlineSession) readOrders(folder string) {
	s.marks.planned = map[string]faultlineRange{}
	selection := faultlineRead(filepath.Join(folder, "selection"))
	s.shard, _ = strconv.Atoi(selection[0][1])
	s.shards, _ = strconv.Atoi(selection[0][2])
	for _, record := range selection[1:] {
		s.orders["done"] = append(s.orders["done"], record[0])
	}
	for _, record := range faultlineRead(os.Getenv("FAULTLINE_ORDERS")) {
		if record[0] == "marks" {
			s.marks.plan(record[1], record[2], record[3], record[4] == "test")
		} else {
			s.orders[record[0]] = append(s.orders[record[0]], record[1])
		}
	}
	s.dead, s.asked = faultlineSet(s.orders["dead"]), faultlineSet(s.orders["asked"])
	s.stops = s.orders["stop"] != nil
	s.limit, _ = time.ParseDuration(s.orders["limit"][0])
}

func faultlineSet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// A test has taken long. faultline is about to end this process, and then reads where each goroutine was.
//
// A panic that was stopped may have left a lock held. A test that is slow after one is therefore not blamed, but
// run again: the process dies in its start-up, which is no failure, and faultline starts a new one.
func (s *faultlineSession) noteDelay() {
	s.Lock()
	defer s.Unlock()
	if s.hasPanicked {
		for len(s.running) > 0 {
			s.suspend(s.running[0])
		}
		s.spool.write("start", "0", s.prefix+faultlineStartUp)
		s.spool.write("own", "0", "printed", strconv.FormatInt(s.spool.offset, 10))
		s.spool.flush()
		syscall.Exit(1)
	}
	stacks := make([]byte, 1<<20)
	os.Stderr.Write(append([]byte("\nfaultline: out of time\n"), stacks[:runtime.Stack(stacks, true)]...))
}

// Returns the positions of those of the package's tests that are to run, in their order.
func (s *faultlineSession) choose(count int, nameAt func(int) string) (chosen []int) {
	done, positions := faultlineSet(s.orders["done"]), map[string]int{}
	only := faultlineSet(s.orders["only"])
	for i := 0; i < count; i++ {
		name := s.prefix + nameAt(i)
		inShard := int(crc32.ChecksumIEEE([]byte(name))%uint32(s.shards)) == s.shard
		if done[name] || !inShard || (len(only) > 0 && !only[name]) {
			s.spool.write("omit", name)
		} else {
			positions[name] = i
			chosen = append(chosen, i)
		}
	}
	if s.orders["ordered"] != nil {
		chosen = chosen[:0]
		for _, name := range s.orders["only"] {
			if position, ok := positions[name]; ok {
				chosen = append(chosen, position)
			}
		}
	}
	return chosen
}

func (s *faultlineSession) newTest(parent *faultlineTest, name string) *faultlineTest {
	s.keys++
	test := &faultlineTest{parent: parent, key: strconv.Itoa(s.keys), name: name, goName: name, started: time.Now()}
	if parent != nil {
		s.suspend(parent)
		test.before = append(append(test.before, parent.before...), parent.own...)
		test.file, test.line, test.values = parent.file, parent.line, parent.values
		parent.children++
		parent.hasMore = false
	}
	return test
}

// Credits what has run and been printed since the last call to the tests that are running.
func (s *faultlineSession) gather() {
	hits, inSource := s.marks.take()
	output := s.spool.takeOutput()
	for _, test := range s.running {
		test.own = faultlineJoin(test.own, hits)
		test.hasMore = test.hasMore || inSource
		test.print(output)
	}
}

func faultlineJoin(old, more faultlineHits) faultlineHits {
	if len(old) == 0 || len(more) == 0 {
		return append(old, more...)
	}
	isNew := make(map[int32]bool, len(more))
	for _, id := range more {
		isNew[id] = true
	}
	for _, id := range old {
		delete(isNew, id)
	}
	for _, id := range more {
		if isNew[id] {
			old = append(old, id)
		}
	}
	return old
}

func (test *faultlineTest) print(text string) {
	if len(test.output) < faultlineMostOutput {
		test.output += text
	}
}

// Writes all that faultline must know if the process should die in the test.
func (s *faultlineSession) announce(test *faultlineTest) {
	whole := ""
	if end := strings.IndexAny(test.name, "/["); end >= 0 {
		whole = s.prefix + test.name[:end]
	}
	s.spool.write("start", test.key, s.prefix+test.name, whole)
	s.spool.write("limit", test.key, strconv.FormatFloat(s.limit.Seconds(), 'f', 3, 64))
	s.spool.write("place", test.key, test.file, strconv.Itoa(test.line))
	s.spool.write("own", test.key, "open", test.goName, test.before.String())
	for i := 0; i < len(test.values); i += 2 {
		s.spool.write("param", test.key, test.values[i], test.values[i+1])
	}
}

func (s *faultlineSession) resume(test *faultlineTest) {
	s.gather()
	s.drop(test)
	s.running = append(s.running, test)
	s.announce(test)
	s.spool.write("own", test.key, "hits", test.own.String())
	s.spool.write("own", test.key, "printed", strconv.FormatInt(s.spool.offset, 10))
	s.spool.flush()
	if s.hasPanicked && s.limit > faultlineLimitAfterPanic {
		s.watchdog.Reset(faultlineLimitAfterPanic)
	} else {
		s.watchdog.Reset(s.limit)
	}
}

// Tells whether it was running.
func (s *faultlineSession) suspend(test *faultlineTest) bool {
	s.gather()
	wasRunning := s.drop(test)
	if wasRunning {
		s.spool.write("cancel", test.key)
	}
	return wasRunning
}

// A test with children is left to them, unless it has failed by itself or done more than they know of.
func (s *faultlineSession) end(test *faultlineTest, verdict, detail string) {
	s.gather()
	if !s.drop(test) {
		s.announce(test)
	}
	hits := test.own
	for id := range test.inner {
		hits = append(hits, id)
	}
	if test.parent != s.root {
		if test.parent.inner == nil {
			test.parent.inner = map[int32]bool{}
		}
		for _, id := range hits {
			test.parent.inner[id] = true
		}
	}
	if test.children > 0 && !test.failed && !test.hasMore && !s.asked[s.prefix+test.name] {
		s.spool.write("divided", test.key)
		return
	}
	s.spool.write("own", test.key, "hits", hits.String())
	if test.failed {
		s.writeFailure(test)
		verdict, detail = "failed", test.message
		s.over = s.stops && s.asked[s.prefix+test.name]
	}
	s.spool.write("end", test.key, verdict, detail, strconv.FormatFloat(time.Since(test.started).Seconds(), 'f', 6, 64))
}

// Takes a test out of those that are running, and tells whether it was one.
func (s *faultlineSession) drop(test *faultlineTest) bool {
	for i, other := range s.running {
		if other == test {
			s.running = append(s.running[:i], s.running[i+1:]...)
			return true
		}
	}
	return false
}

func (s *faultlineSession) writeFailure(test *faultlineTest) {
	s.spool.write("output", test.key, test.output)
	frames := runtime.CallersFrames(test.stack)
	for more := len(test.stack) > 0; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		s.spool.write("frame", test.key, frame.File, strconv.Itoa(frame.Line), frame.Function)
	}
}
