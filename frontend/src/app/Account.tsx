import { useMutation } from "@tanstack/react-query";
import { signOut } from "../api/session";
import { useSession } from "../api/useRole";
import { IconButton } from "../ui/Icon";

const RIGHTS = {
  admin: "an admin, who may change things",
  viewer: "a viewer, who sees everything and changes nothing",
  user: "a user, who sees the fabric and their own jobs",
};

/** Who is signed in, and the way out. */
export function Account() {
  const session = useSession();
  // Reloading drops everything that the session had fetched.
  const leave = useMutation({ mutationFn: signOut, onSuccess: () => location.reload() });
  if (!session) return null;
  const name = session.user ?? session.name;
  return (
    <>
      <p className="account truncated" title={`Signed in as ${name}: ${RIGHTS[session.role]}`}>
        <span className="unseen">Signed in as </span>
        <bdi>{name}</bdi>
        {name !== session.role && <span className="muted"> · {session.role}</span>}
      </p>
      {leave.isError && (
        <span className="problem" role="alert">
          Still signed in: {leave.error.message}
        </span>
      )}
      {/* A proxy would sign the same person in again with the next request. */}
      {session.via !== "proxy" && (
        <IconButton icon="leave" label="Sign out" onClick={() => leave.mutate()} />
      )}
    </>
  );
}
