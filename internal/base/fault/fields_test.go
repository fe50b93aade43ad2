package fault

import (
	"fmt"
	"testing"
)

func TestFlagsBecomeFieldsAndUsersTextStays(t *testing.T) {
	type read struct{ SkipLines int }
	options := struct {
		Data, Seed, PriorSD string
		Read                read
	}{Data: "my --seed rows.csv"}
	err := Input(`my --seed rows.csv, column "a \" --seed": set --seed=1 (--prior-sd), --val-size or --skip-lines; scancel --name x--seed`)
	got := InFields(err, options)
	if want := `my --seed rows.csv, column "a \" --seed": set Seed=1 (PriorSD), ValidationSize or Read.SkipLines; scancel --name x--seed`; got.Error() != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !IsInput(got) {
		t.Error("the cause is lost")
	}
	if back := InFlags(fmt.Errorf("%w; resume", got)); back != err.Error()+"; resume" {
		t.Errorf("the command would print %q", back)
	}
}
