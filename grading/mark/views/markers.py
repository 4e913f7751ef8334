"""The instructor's page for giving out and revoking markers' links."""

from tornado.web import HTTPError

from grading.gradebook import markers
from grading.gradebook.markers import Marker
from grading.mark.handler import View

PERMISSIONS = {
    "sees_names": "Sees names",
    "edits_rubrics": "Changes rubrics",
    "settles": "Settles holds and regrades, and so sees names",
}


class Markers(View):
    new_link: tuple[str, str] | None = None  # a name, and the token that is shown this once

    def admit(self) -> None:
        self.require(self.marker.is_instructor)

    def get(self) -> None:
        self.show(
            "markers.html", markers=markers.read_markers(self.session.db), allowed=PERMISSIONS
        )

    def change(self, *path: str) -> str:
        db, name = self.session.db, " ".join(self.field("name").split())
        marker = Marker(name, *(bool(self.field(permission)) for permission in PERMISSIONS))
        match self.field("action"):
            case "add":
                self.new_link = name, markers.add_marker(db, marker)
                return ""
            case "renew":
                self.new_link = name, markers.renew_link(db, name)
                return f"Any earlier link of {name} no longer works."
            case "allow":
                markers.save_permissions(db, marker)
                return f"Saved what {name} may do."
            case "revoke":
                markers.revoke_link(db, name)
                self.session.claims.release(name)
                return f"The link of {name} no longer works. Their marks stay."
        raise HTTPError(400)
