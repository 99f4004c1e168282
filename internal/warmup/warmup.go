// Package warmup is imported for its effect: a quicker start, of which each command makes three or four.
//
// Terraform has its providers make a P-521 certificate, and the first use of that curve
// computes a table, which takes longer than initialising all our packages. So it is computed
// on another core meanwhile. This package imports little, in order to be initialised early.
package warmup

import (
	"crypto/ecdh"
	"os"
)

func init() { //nolint:gochecknoinits // main would be too late
	if os.Getenv("PLUGIN_CLIENT_CERT") != "" {
		// Any key will do, and it is thrown away.
		go func() { _, _ = ecdh.P521().NewPrivateKey(append(make([]byte, 65), 1)) }()
	}
}
