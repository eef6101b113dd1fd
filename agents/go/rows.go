// Many Go tests are a loop over a table. Each turn of such a loop is a row, which counts as a test of its own, and
// whose values are its parameters. src/runners/go/instrument.c picks the loops and inserts the calls.
package testing

import (
	"os"
	"reflect"
	"strconv"
	"strings"
)

// Later rows are left to the test itself: such a loop makes its inputs up, and is no table.
const faultlineMostRows = 1000

// Each replay runs the earlier rows again, so a table in which many panic must not be replayed for each.
const faultlineMostReplays = 20

const faultlineLongestValue = 1000

// The text of each test file in which a key has been sought.
var faultlineSources = map[string]string{}

// The row that is running, or else the test itself.
func (test *faultlineTest) current() *faultlineTest {
	if test != nil && test.row != nil {
		return test.row
	}
	return test
}

// FaultlineRow begins a row, and tells whether it must be left out, because it has panicked or ended an earlier process.
func FaultlineRow(t *T, key, value interface{}) bool {
	s := faultline
	if s == nil {
		return false
	}
	s.Lock()
	defer s.Unlock()
	test := s.tests[&t.common]
	if test == nil {
		return false
	}
	test.rows++
	label := faultlineLabel(reflect.ValueOf(key), test.file)
	if label == "" || test.rows > faultlineMostRows {
		s.endRow(test, false)
		return false
	}
	if test.loops > 0 {
		label = strconv.Itoa(test.loops+1) + ":" + label
	}
	name := test.name + "[" + label + "]"
	if s.dead[s.prefix+name] {
		return true
	}
	if test.row != nil {
		s.end(test.row, "passed", "")
	}
	row := s.newTest(test, name)
	row.goName, row.values = test.goName, faultlineValues(reflect.ValueOf(value))
	test.row = row
	s.resume(row)
	return false
}

// FaultlineEndRows follows the loop.
func FaultlineEndRows(t *T) {
	if s := faultline; s != nil {
		s.Lock()
		defer s.Unlock()
		if test := s.tests[&t.common]; test != nil {
			s.endRow(test, false)
			test.loops++
			test.rows = 0
		}
	}
}

// A panic leaves the loop, so the later rows run only if the test starts again without the row that panicked.
func faultlineReplay(t *T, function func(*T)) {
	s := faultline
	for i := 0; s != nil && i < faultlineMostReplays && s.rewind(&t.common); i++ {
		func() {
			defer func() { s.finish(&t.common, recover()) }()
			function(t)
		}()
	}
}

// Tells whether the test is to start again. Go would rename its subtests, and refuses a second call of Parallel.
func (s *faultlineSession) rewind(c *common) bool {
	s.Lock()
	defer s.Unlock()
	test := s.tests[c]
	if test == nil || !test.hasLeftRows || test.hasSubtests || test.isParallel {
		return false
	}
	test.hasLeftRows, test.own, test.loops, test.rows = false, nil, 0, 0
	return true
}

func (s *faultlineSession) endRow(test *faultlineTest, isSkipped bool) {
	if test.row != nil {
		verdict := "passed"
		if isSkipped {
			verdict = "skipped"
		}
		s.end(test.row, verdict, "")
		test.row = nil
		s.resume(test)
	}
}

// A name must be the same in each run and hold no secret, so the key of a map is used only if the source has it.
func faultlineLabel(key reflect.Value, file string) string {
	if key.Kind() != reflect.String {
		label, _ := faultlineShow(key, 2)
		return label
	}
	if _, ok := faultlineSources[file]; !ok {
		text, _ := os.ReadFile(file)
		faultlineSources[file] = string(text)
	}
	if quoted := strconv.Quote(key.String()); strings.Contains(faultlineSources[file], quoted) {
		return quoted
	}
	return ""
}

// Returns names and values in turn: a struct's plain fields, or the value itself.
func faultlineValues(row reflect.Value) (values []string) {
	if row.Kind() == reflect.Ptr && !row.IsNil() {
		row = row.Elem()
	}
	if text, ok := faultlineShow(row, 0); ok {
		return []string{"row", text}
	}
	for i := 0; row.Kind() == reflect.Struct && i < row.NumField(); i++ {
		if text, ok := faultlineShow(row.Field(i), 0); ok {
			values = append(values, row.Type().Field(i).Name, text)
		}
	}
	return values
}

// Words a plain value, without calling any of its methods, which are the project's code.
func faultlineShow(value reflect.Value, depth int) (string, bool) {
	switch kind := value.Kind(); {
	case kind == reflect.Bool:
		return strconv.FormatBool(value.Bool()), true
	case kind >= reflect.Int && kind <= reflect.Int64:
		return strconv.FormatInt(value.Int(), 10), true
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return strconv.FormatUint(value.Uint(), 10), true
	case kind == reflect.Float32 || kind == reflect.Float64:
		return strconv.FormatFloat(value.Float(), 'g', -1, value.Type().Bits()), true
	case kind == reflect.String && value.Len() <= faultlineLongestValue:
		return "'" + strings.ReplaceAll(faultlineEscaper.Replace(value.String()), "'", `\'`) + "'", true
	case kind == reflect.Interface && value.IsNil():
		return "nil", true
	case kind == reflect.Interface:
		return faultlineShow(value.Elem(), depth)
	case (kind == reflect.Slice || kind == reflect.Array) && depth < 2:
		return faultlineShowAll(value, depth)
	}
	return "", false
}

func faultlineShowAll(list reflect.Value, depth int) (string, bool) {
	items := make([]string, 0, 8)
	for i, length := 0, 0; i < list.Len(); i++ {
		item, ok := faultlineShow(list.Index(i), depth+1)
		if length += len(item); !ok || length > faultlineLongestValue {
			return "", false
		}
		items = append(items, item)
	}
	return "[" + strings.Join(items, ", ") + "]", true
}
