Shader "Orogen/Cave"
{
    Properties
    {
        _Color ("Tint of Carved Ground", Color) = (1, 1, 1, 1)
        [NoScaleOffset] _Rock ("Rock", 2D) = "linearGrey" {}
        [NoScaleOffset] [Normal] _RockNormal ("Rock Normal", 2D) = "bump" {}
        _RockRepeats ("Rock Repeats per Metre", Float) = 0.04

        // Each chunk takes these from its Terrain.
        [HideInInspector] _ControlSide ("Texels along a Splat Map", Float) = 1
        [HideInInspector] _Control0 ("Splat Map 0", 2D) = "red" {}
        [HideInInspector] _Control1 ("Splat Map 1", 2D) = "black" {}
        [HideInInspector] _Repeats0 ("Repeats per Tile 0", Vector) = (1, 1, 1, 1)
        [HideInInspector] _Repeats1 ("Repeats per Tile 1", Vector) = (1, 1, 1, 1)
        [HideInInspector] _Splat0 ("Layer 0", 2D) = "grey" {}
        [HideInInspector] _Splat1 ("Layer 1", 2D) = "grey" {}
        [HideInInspector] _Splat2 ("Layer 2", 2D) = "grey" {}
        [HideInInspector] _Splat3 ("Layer 3", 2D) = "grey" {}
        [HideInInspector] _Splat4 ("Layer 4", 2D) = "grey" {}
        [HideInInspector] _Splat5 ("Layer 5", 2D) = "grey" {}
        [HideInInspector] _Splat6 ("Layer 6", 2D) = "grey" {}
        [HideInInspector] _Splat7 ("Layer 7", 2D) = "grey" {}
        [HideInInspector] _Normal0 ("Normal 0", 2D) = "bump" {}
        [HideInInspector] _Normal1 ("Normal 1", 2D) = "bump" {}
        [HideInInspector] _Normal2 ("Normal 2", 2D) = "bump" {}
        [HideInInspector] _Normal3 ("Normal 3", 2D) = "bump" {}
        [HideInInspector] _Normal4 ("Normal 4", 2D) = "bump" {}
        [HideInInspector] _Normal5 ("Normal 5", 2D) = "bump" {}
        [HideInInspector] _Normal6 ("Normal 6", 2D) = "bump" {}
        [HideInInspector] _Normal7 ("Normal 7", 2D) = "bump" {}
    }

    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal" }
        Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Opaque" }

        Pass
        {
            Tags { "LightMode" = "UniversalForwardOnly" }
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlainVertex
            #pragma fragment LitFragment
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #include_with_pragmas "UniversalKeywords.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Cave.hlsl"
            #include "UniversalPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex ShadowVertex
            #pragma fragment DepthFragment
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Cave.hlsl"
            #include "UniversalPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlainVertex
            #pragma fragment DepthFragment
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Cave.hlsl"
            #include "UniversalPasses.hlsl"
            ENDHLSL
        }

        Pass
        {
            Tags { "LightMode" = "DepthNormalsOnly" }
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex PlainVertex
            #pragma fragment NormalFragment
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Cave.hlsl"
            #include "UniversalPasses.hlsl"
            ENDHLSL
        }
    }

    SubShader
    {
        Tags { "RenderType" = "Opaque" }

        Pass
        {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex LitVertex
            #pragma fragment LitFragment
            #pragma multi_compile_fwdbase nolightmap nodirlightmap nodynlightmap novertexlight
            #pragma multi_compile_fog
            #include "UnityCG.cginc"
            #include "Cave.hlsl"
            #include "BuiltInLit.hlsl"
            ENDCG
        }

        Pass
        {
            Tags { "LightMode" = "ForwardAdd" }
            Blend One One
            ZWrite Off
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex LitVertex
            #pragma fragment LitFragment
            #pragma multi_compile_fwdadd_fullshadows
            #pragma multi_compile_fog
            #include "UnityCG.cginc"
            #include "Cave.hlsl"
            #include "BuiltInLit.hlsl"
            ENDCG
        }

        Pass
        {
            Tags { "LightMode" = "ShadowCaster" }
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex ShadowVertex
            #pragma fragment ShadowFragment
            #pragma multi_compile_shadowcaster
            #include "UnityCG.cginc"
            #include "Cave.hlsl"
            #include "BuiltInShadow.hlsl"
            ENDCG
        }
    }

    // For a device that binds too few textures.
    Fallback "Orogen/Vertex Colour"
}
