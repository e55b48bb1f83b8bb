import "./ui/tokens.css";
import "./ui/base.css";
import { mount } from "svelte";
import App from "./shell/App.svelte";
import { connect } from "./shell/connect";

connect();
mount(App, { target: document.body });
