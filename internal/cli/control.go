package cli

import (
	"github.com/spf13/cobra"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func init() {
	register(
		controlVerb("pause", pb.Action_ACTION_PAUSE, "Stop a cluster job until it is resumed"),
		controlVerb("resume", pb.Action_ACTION_RESUME, "Continue a cluster job that is paused or has failed"),
		controlVerb("cancel", pb.Action_ACTION_CANCEL, "End a cluster job, keeping its work"),
		controlVerb("restart", pb.Action_ACTION_RESTART, "Discard a cluster job's work and run it afresh"),
		controlVerb("delete", pb.Action_ACTION_DELETE, "Remove a job and all its work"),
	)
}

func controlVerb(verb string, action pb.Action, short string) func(*app) *cobra.Command {
	return func(a *app) *cobra.Command {
		c := &cobra.Command{Use: verb + " ID...", Short: short, Args: takes(1, -1)}
		if action == pb.Action_ACTION_DELETE {
			a.placeFlags(c)
		} else {
			a.clusterFlags(c)
		}
		c.RunE = func(c *cobra.Command, args []string) error {
			a.onlyCluster = a.onlyCluster || action != pb.Action_ACTION_DELETE
			jobs, err := a.findEach(c, args)
			if err != nil {
				return err
			}
			for _, found := range jobs {
				if err := found.Control(c.Context(), found.Status.Id, action); err != nil {
					return err
				}
			}
			return nil
		}
		return c
	}
}
