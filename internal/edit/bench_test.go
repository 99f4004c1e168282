package edit_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// listedFiles are changes of perChange manifests each, all for one index.
func listedFiles(b *testing.B, prefix string, count, perChange int) []edit.Change {
	var all []edit.Change
	for first := 0; first < count; first += perChange {
		want := files{}
		for i := first; i < first+perChange; i++ {
			want[fmt.Sprintf("d/%s-%d.yaml", prefix, i)] = object(fmt.Sprintf("%s-%d", prefix, i))
		}
		change := changes.Of(b, "", want)
		change.Listing = edit.ListingOn
		all = append(all, change)
	}
	return all
}

// commit makes the changes in memory, ten to a commit.
func commit(b *testing.B, on *git.Snapshot, all []edit.Change) *git.Snapshot {
	editor := &edit.Editor{IndexRoot: new("")}
	for first := 0; first < len(all); first += 10 {
		edits, outcomes, err := editor.Apply(b.Context(), edit.Trees{Base: on, Proposed: on}, all[first:min(first+10, len(all))])
		if err == nil && outcomes[0].Err == nil {
			on, err = on.Commit(b.Context(), git.CommitSpec{Changes: edits, Message: "Add\n", Author: git.Identity{Name: "A", Email: "a@example.com"}})
		}
		if err != nil || outcomes[0].Err != nil {
			b.Fatal(err, outcomes)
		}
	}
	return on
}

func emptyTree(b *testing.B) *git.Snapshot {
	return changes.Main(b, gitserver.NewRepo(b).Dir, git.Options{}).At(git.Hash{})
}

func BenchmarkResourcesInOneIndex(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			all, start := listedFiles(b, "app", count, 1), emptyTree(b)
			for b.Loop() {
				commit(b, start, all)
			}
		})
	}
}

func BenchmarkNamesWithinListedNames(b *testing.B) {
	for _, prefix := range []string{"app", "web"} {
		b.Run(prefix, func(b *testing.B) {
			start, all := commit(b, emptyTree(b), listedFiles(b, "canary-app", 1200, 1200)), listedFiles(b, prefix, 1200, 1200)
			for b.Loop() {
				commit(b, start, all)
			}
		})
	}
}

// BenchmarkADirectoryForEachFile adds many files in one change, each with its index, and then removes them.
func BenchmarkADirectoryForEachFile(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			addition, removal, start := directories(b, "app", count, ""), changes.Of(b, "", files{}), emptyTree(b)
			removal.Held.Files = map[string]edit.Held{}
			for _, file := range addition[0].Content.Files() {
				blob := git.BlobID([]byte(file.Text))
				removal.Held.Files[file.Path] = edit.Held{Written: blob, Seen: blob}
				removal.Remove = append(removal.Remove, file.Path)
			}
			for b.Loop() {
				end := commit(b, commit(b, start, addition), []edit.Change{removal})
				if left, err := end.Walk(b.Context(), ""); err != nil || len(left) != count+1 {
					b.Fatalf("%d files are left, want the %d indexes: %v", len(left), count+1, err)
				}
			}
		})
	}
}

// BenchmarkMoreDirectories links new directories into an index that has as many already.
func BenchmarkMoreDirectories(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			start, more := commit(b, emptyTree(b), directories(b, "old", count, "")), directories(b, "new", count, "")
			for b.Loop() {
				commit(b, start, more)
			}
		})
	}
}

// BenchmarkOneObjectInEachIndex gives each of many clusters the same object.
func BenchmarkOneObjectInEachIndex(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			start, all := emptyTree(b), directories(b, "cluster", count, "same")
			for b.Loop() {
				if _, outcomes, err := new(edit.Editor).Apply(b.Context(), edit.Trees{Base: start, Proposed: start}, all); err != nil || outcomes[0].Err != nil {
					b.Fatal(err, outcomes)
				}
			}
		})
	}
}

// directories is one change with a listed object in each directory, named after that unless name is set.
func directories(b *testing.B, prefix string, count int, name string) []edit.Change {
	want := files{}
	for i := range count {
		dir := fmt.Sprint(prefix, "-", i)
		want[dir+"/a.yaml"] = object(cmp.Or(name, dir))
	}
	change := changes.Of(b, "", want)
	change.Listing = edit.ListingOn
	return []edit.Change{change}
}
