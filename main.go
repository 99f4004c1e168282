// Command terraform-provider-gitops commits Terraform outputs to Git as files
// that Argo CD and Flux read.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/commitbridge/terraform-provider-gitops/internal/provider"
	_ "github.com/commitbridge/terraform-provider-gitops/internal/warmup"
)

// version is set by the build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "run on its own, for a debugger to attach")
	printVersion := flag.Bool("version", false, "print the version")
	flag.Parse()
	if *printVersion {
		fmt.Println(version)
		return
	}
	if err := silenceUnreadLogs(); err != nil {
		log.Fatal(err)
	}

	// The framework makes much garbage around a tiny live heap, so the collector would
	// run all the time. This is never touched: it only puts the next collection off.
	ballast := make([]byte, 12<<20)
	defer runtime.KeepAlive(ballast)

	options := providerserver.ServeOpts{Address: "registry.terraform.io/commitbridge/gitops", Debug: *debug}
	if err := providerserver.Serve(context.Background(), provider.New(version), options); err != nil {
		log.Fatal(err)
	}
}

// silenceUnreadLogs turns the framework's logs off unless a TF_LOG variable asks
// for any. By default it traces each attribute of each call, for Terraform to parse
// and drop, and its variables are the only way to tell it otherwise.
func silenceUnreadLogs() error {
	asksForLogs := func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") && !strings.HasSuffix(entry, "=") }
	if slices.ContainsFunc(os.Environ(), asksForLogs) {
		return nil
	}
	for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
		if err := os.Setenv(variable, "OFF"); err != nil {
			return err
		}
	}
	return nil
}
