<!-- @component Says that requests count toward the user's ChatGPT plan, and leads to its limits. -->
<script lang="ts">
  import { manageUsage } from "./chatgpt";
</script>

<span class="muted small truncate">
  Using ChatGPT plan · <button type="button" class="link" onclick={manageUsage}>Manage usage</button>
</span>
