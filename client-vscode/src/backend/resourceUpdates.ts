import { toJson } from "../common/exactJson";
import type { FollowParams, ResourceUpdate } from "../common/protocol";
import { messageOf } from "../common/wording";
import type { Backend } from "./backend";
import { keepFollowing } from "./following";

const keyOf = ({ server, uri, variables }: FollowParams | ResourceUpdate) => toJson([server, uri, variables ?? {}]);

/** Hands each update of a resource to those who follow it. */
export class ResourceUpdates {
  private readonly followers = new Set<(update: ResourceUpdate) => void>();

  constructor(private readonly backend: Backend) {
    backend.onNotification("saarthi/didUpdateResource", (update) => this.followers.forEach((each) => each(update)));
  }

  follow(
    params: FollowParams,
    closed: Promise<void>,
    show: (update: Pick<ResourceUpdate, "result" | "error">) => void,
  ) {
    const follower = (update: ResourceUpdate) => keyOf(update) === keyOf(params) && show(update);
    this.followers.add(follower);
    void closed.then(() => this.followers.delete(follower));
    keepFollowing(
      this.backend,
      closed,
      (cancellation) => this.backend.request("saarthi/followResource", params, { cancellation }),
      (error) => show({ error: messageOf(error) }),
    );
  }
}
