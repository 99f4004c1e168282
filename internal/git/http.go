package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const maxRedirects = 10

// httpWire is Git's smart HTTP transport.
type httpWire struct {
	// own is for the repository's endpoint, and other for where it redirects.
	own, other http.Client
	auth       httpAuth
	// base is the repository's URL after redirects.
	base atomic.Pointer[url.URL]
}

func newHTTPWire(l Location, o Options) (*httpWire, error) {
	client := o.HTTPClient
	if client == nil {
		var err error
		if client, err = NewHTTPClient(""); err != nil {
			return nil, err
		}
	}
	w := &httpWire{
		own: *cmp.Or(o.OwnClient, client), other: *client,
		auth: httpAuth{origin: l, credentials: o.Credentials, bearer: o.Bearer},
	}
	// net/http would turn a POST into a GET, and send credentials to other ports.
	w.own.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	w.other.CheckRedirect = w.own.CheckRedirect
	base := l.url()
	base.Path = strings.TrimRight(base.Path, "/")
	w.base.Store(base)
	return w, nil
}

func (w *httpWire) close() error {
	w.own.CloseIdleConnections()
	w.other.CloseIdleConnections()
	return nil
}

func (w *httpWire) greet(ctx context.Context, read func(*reply) error) error {
	return w.call(ctx, uploadPack, true, nil, func(in *reply) error {
		// Over SSH this is an empty repository, but here the service names itself first.
		if head, _ := in.in.Peek(len(flushPacket)); string(head) == flushPacket {
			return malformed("it has no greeting")
		}
		return read(in)
	})
}

// call follows redirects. It asks for the greeting if there is no request.
func (w *httpWire) call(ctx context.Context, service string, v2 bool, request []byte, read func(*reply) error) error {
	first := w.base.Load()
	base := first
	for range maxRedirects {
		req, err := newRequest(ctx, *base, service, v2, request)
		if err != nil {
			return err
		}
		secrets, err := w.auth.authorize(req)
		if err != nil {
			return err
		}
		client := &w.other
		if w.auth.covers(req.URL) {
			client = &w.own
		}
		resp, err := client.Do(req)
		if err != nil {
			return connectionError(err, secrets)
		}
		target, err := resp.Location()
		if resp.StatusCode/100 != 3 || err != nil {
			if err = w.receive(resp, base, secrets, read); err == nil {
				// Another request may have found a redirect meanwhile.
				w.base.CompareAndSwap(first, base)
			}
			return err
		}
		_ = resp.Body.Close()
		if base, err = redirected(base, req.URL, target, secrets); err != nil {
			return err
		}
	}
	return fmt.Errorf("the server redirected more than %d times", maxRedirects)
}

func newRequest(ctx context.Context, target url.URL, service string, v2 bool, body []byte) (*http.Request, error) {
	method, header := http.MethodGet, http.Header{"User-Agent": {agent}, "Cache-Control": {"no-cache"}, "Pragma": {"no-cache"}}
	if body == nil {
		target.Path, target.RawQuery = target.Path+"/info/refs", "service="+service
		header.Set("Accept", "*/*")
	} else {
		method, target.Path = http.MethodPost, target.Path+"/"+service
		header.Set("Content-Type", "application/x-"+service+"-request")
		header.Set("Accept", "application/x-"+service+"-result")
	}
	if v2 {
		header.Set("Git-Protocol", "version=2")
	}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	return req, nil
}

// redirected returns the repository's URL that a redirect implies.
func redirected(base, from, to *url.URL, secrets []string) (*url.URL, error) {
	next := &url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}
	path, sameService := strings.CutSuffix(to.Path, strings.TrimPrefix(from.Path, base.Path))
	switch shown := printable(next.String(), secrets...); {
	case !sameService:
		return nil, fmt.Errorf("%w: the server redirects to %s, which looks like a sign-in page", ErrDenied, shown)
	case to.Scheme != "https" && to.Scheme != from.Scheme:
		return nil, fmt.Errorf("the server redirects to %s, which is not HTTPS", shown)
	}
	next.Path = path
	return next, nil
}

func (w *httpWire) receive(resp *http.Response, base *url.URL, secrets []string, read func(*reply) error) error {
	defer resp.Body.Close()
	if err := statusError(resp, secrets); err != nil {
		switch {
		case !errors.Is(err, ErrDenied) && !errors.Is(err, ErrNotFound) || secrets != nil:
			return err
		case w.auth.covers(base):
			return fmt.Errorf("%w (no credentials were sent)", err)
		}
		return fmt.Errorf("%w (the server redirected to %s, where credentials are not sent: use that address as `repository`)", err, base)
	}
	if err := read(newReply(resp.Body, secrets...)); err != nil {
		return err
	}
	// A connection is reused only if its reply was read to the end. The timer
	// covers a server that has said everything but does not hang up.
	timer := time.AfterFunc(time.Second, func() { _ = resp.Body.Close() })
	defer timer.Stop()
	_, _ = io.CopyN(io.Discard, resp.Body, maxWords)
	return nil
}
