package batch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// How long a batch waits without news of further changes.
const (
	// loneLinger is all that a lone resource pays.
	loneLinger = 3 * time.Millisecond
	// crowdLinger lets the first wave of many resources finish starting.
	crowdLinger = 40 * time.Millisecond
	// patience is for changes that were announced, or that the last batch predicts.
	patience = 400 * time.Millisecond
	// longestGather ends the wait however busy the run is.
	longestGather = 5 * time.Second
)

// ErrMayHaveLanded is part of a failure after which the server may have the commit.
var ErrMayHaveLanded = errors.New("the server may have taken the commit")

// Writer makes the changes to one target. It is safe for concurrent use.
type Writer struct {
	Target  Target
	Editor  *edit.Editor
	Timeout *branch.Timeout
	// Coming counts the changes that may soon be written, so that batches wait for them.
	Coming *atomic.Int64

	// A server may go on answering reads while it takes no push.
	outage outage
	// wave is how many resources were writing at once during the last batch.
	wave int

	mu      sync.Mutex
	waiting []*request
	serving bool
}

// Result is what a change did, and where the server holds its files.
type Result struct {
	edit.Outcome
	branch.Whereabouts
	Bookmark Bookmark
	// BaseTip is the base branch's, which with a pull request is not where the files are.
	BaseTip git.Hash
}

// request is a change that waits for its commit.
type request struct {
	change   edit.Change
	deadline time.Time
	// cancelled is closed when the caller is interrupted.
	cancelled <-chan struct{}
	done      chan struct{}
	result    Result
	// sent says that an attempt with this change may have reached the branch.
	sent bool
}

// Write makes a change, in one commit with those that arrive at about the same
// time. It returns once the server has the commit.
func (w *Writer) Write(ctx context.Context, change edit.Change) (Result, error) {
	r := &request{change: change, deadline: time.Now().Add(w.Timeout.Limit), cancelled: ctx.Done(), done: make(chan struct{})}
	w.mu.Lock()
	w.waiting = append(w.waiting, r)
	if !w.serving {
		w.serving = true
		go w.serve(context.WithoutCancel(ctx))
	}
	w.mu.Unlock()

	// Not leaving early means that no push is still under way after an error.
	<-r.done
	if r.result.Err != nil && r.sent {
		return r.result, errors.Join(r.result.Err, ErrMayHaveLanded)
	}
	return r.result, r.result.Err
}

func (w *Writer) serve(ctx context.Context) {
	for {
		w.mu.Lock()
		if w.serving = len(w.waiting) > 0; !w.serving {
			w.mu.Unlock()
			return
		}
		first := w.waiting[0]
		w.mu.Unlock()

		// Deletes are not announced, and the first look is the time in which they arrive.
		// Its failure is remembered, and reported by the write that follows.
		w.within(ctx, []*request{first}, func(ctx context.Context) { _, _ = w.Target.Look(ctx, time.Time{}) })
		batch := w.gather()
		w.within(ctx, batch, func(ctx context.Context) { w.write(ctx, batch) })
		w.wave = len(batch) + w.queued()
		for _, r := range batch {
			close(r.done)
		}
	}
}

// within gives work as long as the newest request of a batch has. Ctrl-C ends it even if
// that request came too late to be cancelled.
func (w *Writer) within(ctx context.Context, batch []*request, work func(context.Context)) {
	ctx, cancel := w.Timeout.Until(ctx, batch[len(batch)-1].deadline)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-batch[0].cancelled:
			w.Timeout.Interrupt()
		case <-ctx.Done():
		}
	})
	work(ctx)
	cancel()
	// A call that has been answered is cancelled too, and must not be seen.
	watcher.Wait()
}

// gather waits for the batch to fill. Terraform runs a fixed number of resources
// at once, so the last batch tells how many will come.
func (w *Writer) gather() []*request {
	started := time.Now()
	var queued, coming int
	for quietSince := started; time.Since(started) < longestGather; time.Sleep(time.Millisecond) {
		if q, c := w.queued(), int(w.Coming.Load()); q != queued || c != coming {
			queued, coming, quietSince = q, c, time.Now()
		}
		wait := loneLinger
		switch {
		case coming > 0 || queued < w.wave:
			wait = patience
		case queued > max(w.wave, 1):
			wait = crowdLinger
		}
		if time.Since(quietSince) >= wait {
			break
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	batch := w.waiting
	w.waiting = nil
	return batch
}

func (w *Writer) queued() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.waiting)
}

func (w *Writer) write(ctx context.Context, batch []*request) {
	started := time.Now()
	err := w.outage.unlessDown(ctx, func() error { return w.Timeout.Explain(ctx, w.retry(ctx, batch)) })
	tflog.Debug(ctx, "Wrote a batch", map[string]any{"changes": len(batch), "duration": time.Since(started).String(), "failed": err != nil})
	if err != nil {
		for _, r := range batch {
			r.result = Result{Outcome: edit.Outcome{Err: err}}
		}
	}
}
