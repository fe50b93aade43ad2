package rundir

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/fault"
)

type numbers struct {
	Values []float64 `json:"-"`
}

func (n *numbers) Arrays() envelope.Arrays { return envelope.Arrays{"values": &n.Values} }

func folderOf(t *testing.T, id string) *Dir {
	d := &Dir{WriteFile: atomicfile.Write, path: t.TempDir(), id: id}
	if err := errors.Join(os.Mkdir(d.Path(tasksName), 0o777), d.SaveManifest(new(numbers))); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestARecordComesBackUntilItIsDiscarded(t *testing.T) {
	for _, d := range []*Dir{folderOf(t, "a"), InMemory()} {
		saved, loaded := numbers{[]float64{1, -2.5}}, numbers{}
		if err := errors.Join(d.Save("one", &saved), d.Load("one", &loaded)); err != nil || !slices.Equal(loaded.Values, saved.Values) {
			t.Errorf("loaded %v: %v", loaded, err)
		}
		if d.Discard("one"); !errors.Is(d.Load("one", &loaded), fs.ErrNotExist) {
			t.Error("a discarded record is still there")
		}
	}
}

func TestARecordOfAnotherRunOrTaskIsDamaged(t *testing.T) {
	own, other := folderOf(t, "a"), folderOf(t, "b")
	for from, name := range map[*Dir]string{own: "two", other: "one"} {
		if err := errors.Join(from.Save("one", new(numbers)), os.Rename(from.recordPath("one"), own.recordPath(name))); err != nil {
			t.Fatal(err)
		}
		if err := own.Load(name, new(numbers)); !errors.Is(err, envelope.ErrDamaged) {
			t.Errorf("record one of run %s, loaded as %s: %v", from.id, name, err)
		}
	}
}

func TestOnlyOneHoldsTheLock(t *testing.T) {
	first := folderOf(t, "a")
	second, err := Open(first.Path(), new(numbers))
	if err := errors.Join(err, first.Lock()); err != nil {
		t.Fatal(err)
	}
	if err := second.Lock(); !fault.IsInput(err) || !second.InUse() {
		t.Errorf("a second lock gives %v", err)
	}
	if first.Unlock(); second.InUse() {
		t.Error("the run is in use after Unlock")
	}
}
