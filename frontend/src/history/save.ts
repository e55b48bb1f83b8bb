import { backend } from "../backend/backend";
import { saveAs } from "../ui/save";

export const saveCheckpoint = () => saveAs("assent-checkpoint.json", backend.ExportCheckpoint);
