package e2e_test

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

func followReadme(r *reader) {
	r.url = "./platform.git"
	r.mentions(`repository = "`+r.url+`"`, "main.tf")
	r.Write("main.tf", r.terraform())
	// .ci/run has the first two, and TestAccInstall the third.
	r.leave("shell", "make demo", "make test", "make install")
	r.forgetInit()
	shown := r.shell(r.next("shell"))
	wantSaid(r.t, shown, "+++ b/generated/shop/serviceaccount-orders.yaml", "+"+strings.ReplaceAll(strings.TrimSpace(r.next("yaml")), "\n", "\n+"))
	r.next("") // the diagram
}

func followInstall(r *reader) {
	r.uninstall()
	r.leave("shell", "make install") // TestAccInstall
	r.Write("main.tf", r.next("terraform"))
	r.writeArchives("dist")
	r.shell(r.next("shell"))
	wantSaid(r.t, r.shell(r.next("shell")), "for linux_amd64", "for darwin_arm64")

	r.Write("cli.tfrc", r.swap(r.next("terraform"), "/home/me", r.Home))
	r.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(r.Dir, "cli.tfrc"))
	wantSaid(r.t, r.Init(), "Installed "+cli.Source+" v0.1.7")
}

func followPlatforms(r *reader) {
	r.uninstall()
	r.Config("")
	r.writeArchives("elsewhere")
	script := r.swap(r.next("shell"), "/path/to/dist", "elsewhere")
	r.shell(r.swap(script, "registry.terraform.io", r.CLI.Registry()))
	if runtime.GOOS+"_"+runtime.GOARCH == "linux_amd64" {
		wantSaid(r.t, r.Init("-lockfile=readonly"), "Installed "+cli.Source+" v0.1.7")
	}
}

// forgetInit leaves the provider only in the local mirror, as `make install` does.
func (r *reader) forgetInit() {
	r.t.Helper()
	if err := errors.Join(os.RemoveAll(filepath.Join(r.Dir, ".terraform")), os.Remove(filepath.Join(r.Dir, ".terraform.lock.hcl"))); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) uninstall() {
	r.t.Helper()
	r.forgetInit()
	if err := os.RemoveAll(filepath.Join(r.Home, ".terraform.d")); err != nil {
		r.t.Fatal(err)
	}
}

// writeArchives names its zips as `make dist` does. They need no real binary, as init never starts one.
func (r *reader) writeArchives(dir string) {
	r.t.Helper()
	for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
		var text strings.Builder
		archive := zip.NewWriter(&text)
		_, err := archive.Create("terraform-provider-gitops_v0.1.7")
		if err = errors.Join(err, archive.Close()); err != nil {
			r.t.Fatal(err)
		}
		r.Write(dir+"/terraform-provider-gitops_0.1.7_"+platform+".zip", text.String())
	}
}
