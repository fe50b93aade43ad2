package warmchain

import "runtime/debug"

const modulePath = "github.com/warmchain/warmchain"

// releaseVersion is set by the linker in a release build.
var releaseVersion string

// Version is that of the release or else, as the Go toolchain recorded it, of this module in the running program.
func Version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
