package edit_test

import (
	"maps"
	"testing"
	"unicode/utf16"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
)

const (
	breaks    = "Kustomization would break"
	unwritten = "Kustomization index cannot be updated"
	index     = "d/kustomization.yaml"
	subIndex  = "d/sub/kustomization.yaml"
)

func object(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func listing(entries ...string) string { return kustomization.New(entries) }

func with(all ...files) files {
	merged := files{}
	for _, some := range all {
		maps.Copy(merged, some)
	}
	return merged
}

func on(c *edit.Change, _ *edit.Editor)  { c.Listing = edit.ListingOn }
func off(c *edit.Change, _ *edit.Editor) { c.Listing = edit.ListingOff }

func rooted(c *edit.Change, e *edit.Editor) { c.Listing, e.IndexRoot = edit.ListingOn, new("d") }

var (
	objectA, objectB = files{"d/a.yaml": object("a")}, files{"d/b.yaml": object("b")}
	subA             = files{"d/sub/a.yaml": object("a")}
	listedA          = with(objectA, files{index: listing("a.yaml")})
)

func TestAManifestBesideAnIndex(t *testing.T) {
	runCases(t, map[string]editCase{
		"is listed":                 {git: listedA, want: objectB, with: on, edits: with(objectB, files{index: listing("a.yaml", "b.yaml")})},
		"is refused, if unset":      {git: listedA, want: objectB, refusal: []string{breaks, "d/b.yaml", "`kustomization = true`"}},
		"is read by something else": {git: listedA, want: objectB, with: off, edits: objectB},
		"is mentioned already":      {git: files{index: listing("./b.yaml")}, want: objectB, edits: objectB},
		"is a patch":                {git: files{index: "patches: [{path: b.yaml}]\n"}, want: objectB, with: on, edits: objectB},
		"is no manifest":            {git: listedA, want: files{"d/values.yaml": "a: 1"}, edits: files{"d/values.yaml": "a: 1"}},
		"was there before":          {git: with(listedA, objectB), held: objectB, want: files{"d/b.yaml": object("c")}, edits: files{"d/b.yaml": object("c")}},
		"has a resource's index":    {git: files{index: ours(listing())}, want: objectB, edits: objectB},
		"cannot share that":         {git: files{index: ours(listing())}, want: objectB, with: on, refusal: []string{unwritten, "itself written"}},
		"has a broken one":          {git: files{index: "a: b: c"}, want: objectB, with: on, refusal: []string{unwritten, "does not parse"}},
		"stays listed when it is turned off": {
			git: listedA, held: objectA, want: files{"d/a.yaml": object("c")}, with: off, edits: files{"d/a.yaml": object("c")},
		},
		"stops being one": {git: listedA, held: objectA, want: files{"d/a.yaml": "a: 1"}, refusal: []string{breaks, "could not read"}},
		"becomes blank":   {git: listedA, held: objectA, want: files{"d/a.yaml": "# off\n"}, edits: files{"d/a.yaml": "# off\n"}},
	})
}

func TestAnEntryLeavesWithItsFile(t *testing.T) {
	patched := with(objectA, files{index: "patches: [{path: a.yaml}]\n"})
	ownIndex, ownSub := files{index: ours(listing("a.yaml", "b.yaml"))}, files{subIndex: ours(listing("a.yaml"))}
	sawText := func(c *edit.Change, _ *edit.Editor) {
		held := c.Held.Files[index]
		held.SeenText = listing("a.yaml", "b.yaml")
		c.Held.Files[index] = held
	}
	runCases(t, map[string]editCase{
		"beside it":            {git: listedA, held: objectA, edits: files{"d/a.yaml": gone, index: listing()}},
		"after a hand removal": {git: files{index: listing("a.yaml")}, held: objectA, edits: files{index: listing()}},
		"from above": {
			git: with(subA, files{"d/sub/x": "", index: listing("sub/a.yaml")}), held: subA, edits: files{"d/sub/a.yaml": gone, index: listing()},
		},
		"from a resource's index": {git: with(objectA, objectB, ownIndex), held: objectA, edits: files{"d/a.yaml": gone, index: ours(listing("b.yaml"))}},
		"whose own plan still holds": {
			git: with(objectB, files{index: ours(listing("b.yaml"))}), held: ownIndex, want: files{index: listing()}, with: sawText, edits: files{index: listing()},
		},
		"but not past a hand edit": {
			git: with(objectA, objectB, files{index: ours(listing("b.yaml"))}), held: ownIndex, want: files{index: listing()}, with: sawText, refusal: []string{stale},
		},
		"a patch cannot":         {git: patched, held: objectA, refusal: []string{breaks, index, "d/a.yaml"}},
		"its own index must too": {git: listedA, held: listedA, want: files{index: listing("a.yaml")}, refusal: []string{breaks, "still names"}},
		"a directory with its index": {
			git: with(subA, ownSub, files{index: listing("sub")}), held: with(subA, ownSub), warning: "Directory leaves Git",
			edits: files{"d/sub/a.yaml": gone, subIndex: gone, index: listing()},
		},
		"but not from under a manifest":      {git: with(subA, ownSub, files{index: listing("sub")}), held: ownSub},
		"nor an input of a resource's index": {git: with(objectA, files{index: ours("patches: [{path: a.yaml}]\n")}), held: objectA},
		"whose plan holds after a move": {
			git: files{"d/b.yaml": object("b"), "d/z.yaml": ours(object("a")), index: ours(listing("b.yaml", "z.yaml"))}, held: ownIndex,
			want: files{index: listing()}, with: sawText, edits: files{index: listing()},
		},
		"and which cannot restore it": {
			git: files{index: listing()}, held: files{index: listing("a.yaml")}, seen: files{index: listing()}, want: files{index: listing("a.yaml")},
			refusal: []string{breaks, "d/a.yaml"},
		},
		"an index that was only proposed": {
			git: with(subA, files{subIndex: listing("a.yaml"), index: listing("sub")}), base: files{}, held: subA, warning: "Directory leaves Git",
			edits: files{"d/sub/a.yaml": gone, subIndex: gone, index: gone},
		},
	})
}

func TestAMovedManifestStaysBuilt(t *testing.T) {
	renamed := files{"d/z.yaml": object("a")}
	runCases(t, map[string]editCase{
		"beside": {git: listedA, held: objectA, want: renamed, with: on, edits: with(renamed, files{"d/a.yaml": gone, index: listing("z.yaml")})},
		"down": {
			git: listedA, held: objectA, want: subA, with: on,
			edits: with(subA, files{"d/a.yaml": gone, index: listing("sub"), subIndex: listing("a.yaml")}),
		},
		"beside, unset": {git: listedA, held: objectA, want: renamed, refusal: []string{breaks, "d/z.yaml"}},
		"down, unset":   {git: listedA, held: objectA, want: subA, refusal: []string{breaks, "d/sub/a.yaml"}},
		"down, off":     {git: listedA, held: objectA, want: subA, with: off, edits: with(subA, files{"d/a.yaml": gone, index: listing("sub/a.yaml")})},
		"in a resource's index": {
			git: with(objectA, files{index: ours(listing("a.yaml"))}), held: objectA, want: renamed,
			edits: with(renamed, files{"d/a.yaml": gone, index: ours(listing("z.yaml"))}),
		},
	})
}

func TestANewIndexLeavesNothingOut(t *testing.T) {
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(object("w"))) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	ownedSub := files{"d/sub/a.yaml": ours(object("a"))}
	runCases(t, map[string]editCase{
		"a neighbour":             {git: with(objectA, files{"d/values.yaml": "a: 1"}), want: objectB, with: on, edits: with(objectB, files{index: listing("a.yaml", "b.yaml")})},
		"one in UTF-16":           {git: files{"d/w.yaml": wide}, want: objectB, with: on, refusal: []string{unwritten, "d/w.yaml"}},
		"one with a key twice":    {git: files{"d/w.yaml": object("w") + "kind: ConfigMap\n"}, want: objectB, with: on, refusal: []string{unwritten, "d/w.yaml"}},
		"Jsonnet":                 {git: files{"d/w.jsonnet": "{}"}, want: objectB, with: on, refusal: []string{unwritten, "d/w.jsonnet"}},
		"a person's subdirectory": {git: subA, want: objectB, with: on, refusal: []string{breaks, "d/sub/a.yaml", "kustomization_root"}},
		"the same under a root":   {git: subA, want: objectB, with: rooted, edits: with(objectB, files{index: listing("b.yaml", "sub/a.yaml")})},
		"another state's":         {git: files{"d/sub/a.yaml": theirs(object("a"))}, want: objectB, with: on, refusal: []string{breaks, "d/sub/a.yaml"}},
		"a subdirectory of ours": {
			git: with(ownedSub, files{subIndex: listing("a.yaml")}), want: objectB, with: on, edits: with(objectB, files{index: listing("b.yaml", "sub")}),
		},
		"a resource's own": {git: objectA, want: files{index: listing()}, refusal: []string{breaks, "d/a.yaml"}},
		"what overtook a pull request": {
			git: with(listedA, objectB, files{"d/later.yaml": object("c")}), held: objectA, want: objectA, edits: files{index: listing("a.yaml", "b.yaml")},
			with: func(c *edit.Change, _ *edit.Editor) {
				c.Listing, c.Overtaking = edit.ListingOn, map[string][]string{index: {"d/b.yaml", "d/gone.yaml"}}
			},
		},
	})
}

func TestOneRootBuildsAll(t *testing.T) {
	deep := files{"d/sub/deep/b.yaml": object("b")}
	runCases(t, map[string]editCase{
		"from nothing": {
			want: deep, with: rooted,
			edits: with(deep, files{"d/sub/deep/kustomization.yaml": listing("b.yaml"), subIndex: listing("deep"), index: listing("sub")}),
		},
		"without listing a file twice": {
			git: with(subA, files{index: listing("sub/a.yaml")}), want: files{"d/sub/b.yaml": object("b")}, with: rooted,
			edits: files{"d/sub/b.yaml": object("b"), subIndex: listing("a.yaml", "b.yaml"), index: listing("sub")},
		},
		"no root": {
			git: files{index: listing()}, want: subA, with: on, edits: with(subA, files{subIndex: listing("a.yaml")}), warning: "New index is not listed above",
		},
	})
}

func TestAnIndexHoldsEachObjectOnce(t *testing.T) {
	again := files{"d/b.yaml": object("a")}
	runCases(t, map[string]editCase{
		"a new file":     {git: listedA, want: again, with: on, refusal: []string{breaks, "ConfigMap a", "d/a.yaml", "d/b.yaml"}},
		"a new index":    {git: objectA, want: again, with: on, refusal: []string{breaks, "d/a.yaml"}},
		"an update":      {git: with(objectA, objectB, files{index: listing("a.yaml", "b.yaml")}), held: objectB, want: again, refusal: []string{breaks, "d/a.yaml"}},
		"within a file":  {want: files{"d/a.yaml": object("a") + "---\n" + object("a")}, with: on, refusal: []string{breaks, "twice"}},
		"through a root": {git: listedA, want: subA, with: rooted, refusal: []string{breaks, "d/a.yaml", "d/sub/a.yaml"}},
		"renamed on the way": {
			git: with(objectA, files{index: listing("a.yaml", "sub"), subIndex: "namespace: other\nresources: []\n"}), want: subA, with: on,
			edits: with(subA, files{subIndex: "namespace: other\nresources:\n  - a.yaml\n"}),
		},
	})
}

func TestABatchSharesItsIndex(t *testing.T) {
	var batch []edit.Change
	for _, want := range []files{objectA, {"d/twice.yaml": object("a")}, objectB} {
		change := changes.Of(t, "", want)
		change.Listing = edit.ListingOn
		batch = append(batch, change)
	}
	branch := &tree{}
	edits, outcomes, err := (&edit.Editor{}).Apply(t.Context(), edit.Trees{Base: branch, Proposed: branch}, batch)
	if got := string(edits[index].Content); err != nil || got != listing("a.yaml", "b.yaml") || len(edits) != 3 || outcomes[1].Err == nil {
		t.Errorf("got the index %q among %d edits, with %v and %v", got, len(edits), outcomes, err)
	}
}

func TestAnIndexOfThisApplyListsWhatComesAfterIt(t *testing.T) {
	first, branch := changes.Of(t, "", objectA), &tree{}
	first.Listing = edit.ListingOn
	edits, _, err := (&edit.Editor{}).Apply(t.Context(), edit.Trees{Base: branch, Proposed: branch}, []edit.Change{first, changes.Of(t, "", objectB)})
	if got := string(edits[index].Content); err != nil || got != listing("a.yaml", "b.yaml") {
		t.Errorf("got the index %q, and %v", got, err)
	}
}

func TestAPlainDirectoryIsWrittenWithoutReadingAFile(t *testing.T) {
	branch := &tree{files: with(objectA, objectB)}
	change := changes.From(t, "", objectA, files{"d/a.yaml": object("c"), "d/new.yaml": object("d")})
	if _, err := (&edit.Editor{}).Preview(t.Context(), edit.Trees{Base: branch, Proposed: branch}, change); err != nil || branch.reads != 0 {
		t.Errorf("%d reads, and the error %v", branch.reads, err)
	}
}
